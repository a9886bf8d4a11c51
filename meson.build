project(
  'vocrec',
  'c',
  'cython',
  meson_version: '>=1.4',
  default_options: ['buildtype=release', 'c_std=gnu11'],
)

py = import('python').find_installation(pure: false)
cython = find_program('cython')

kernels = {
  'coding': ['_gmm', '_llc', '_rounding', '_search', '_sparse', '_statistics'],
  'detection': ['_histograms', '_pointwise', '_sliding', '_subarray', '_windows'],
  'detection/dpm': ['_deformation', '_fourier', '_peaks', '_placement'],
  'features': ['_color', '_hog', '_lbp', '_pca', '_pyramid', '_sift'],
  'learning': ['_constraints', '_descent', '_kernels', '_streaming', '_svm'],
  'regions': ['_inference', '_pooling'],
  'simd': ['_halves'],
}
included = files(
  'vocrec/detection/pairs.pxi',
  'vocrec/features/cells.pxi',
  'vocrec/features/gradients.pxd',
  'vocrec/features/hog_cell.pxd',
  'vocrec/features/patterns.pxd',
  'vocrec/simd/affine.pxd',
  'vocrec/simd/inlining.pxd',
  'vocrec/simd/rows.pxd',
  'vocrec/simd/vector.pxd',
)

# Each kernel is compiled once for each of these; vocrec.simd chooses at import.
instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mfma'],
  }
endif

# Only vfma() fuses, so code that avoids it gives the same bits on every instruction set.
c_args = ['-ffp-contract=off', '-fno-math-errno', '-Wno-psabi']
directives = ','.join(
  'language_level=3,boundscheck=False,wraparound=False,cdivision=True,initializedcheck=False',
  'auto_pickle=False,binding=False',  # what these generate takes as long to compile as a kernel
)

# Cython's memoryviews are compiled once, which more than halves the time of a build.
py.extension_module(
  '_cython',
  custom_target(output: '_cython.c', command: [cython, '--generate-shared=@OUTPUT@']),
  subdir: 'vocrec/simd',
  install: true,
)

foreach package, names : kernels
  dotted = package.replace('/', '.')
  foreach name : names
    source = custom_target(
      input: f'vocrec/@package@/@name@.pyx',
      output: f'@name@.c',
      depend_files: included,
      command: [
        cython, '@INPUT@', '-o', '@OUTPUT@', '-X', directives, '--shared=vocrec.simd._cython',
        '-I', meson.project_source_root(), '--module-name', f'vocrec.@dotted@.@name@',
      ],
    )
    foreach instruction_set, flags : instruction_sets
      module = f'@name@_@instruction_set@'
      py.extension_module(
        module,
        source,
        # Python looks for an entry point that is named after the file.
        c_args: c_args + flags + [f'-DPyInit_@name@=PyInit_@module@'],
        include_directories: 'vocrec/simd',
        subdir: 'vocrec' / package,
        install: true,
      )
    endforeach
  endforeach
endforeach

py.extension_module('_cpu', 'vocrec/simd/_cpu.pyx', subdir: 'vocrec/simd', install: true)

install_subdir('vocrec', install_dir: py.get_install_dir(), install_tag: 'python-runtime')
install_subdir('configs', install_dir: py.get_install_dir() / 'vocrec', install_tag: 'python-runtime')
