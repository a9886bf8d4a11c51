/* Vector primitives at the width of the instruction set being compiled for.
 *
 * Arithmetic uses the vector extensions of GCC and Clang, which become SSE2, AVX2, AVX-512 or
 * NEON. Loads and stores need no alignment.
 */
#pragma once
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#else
#error "vocrec's kernels need an x86-64 or 64-bit Arm processor"
#endif

/* NATIVE(x86, arm) names the intrinsic of that meaning. TILE_WIDTH vectors in each of six rows
 * fill three quarters of the registers. */
#if defined(__AVX512F__)
#define LANES 16
#define TILE_WIDTH 4
#define NATIVE(x86, arm) _mm512_##x86##_ps
#elif defined(__AVX2__)
#define LANES 8
#define TILE_WIDTH 2
#define NATIVE(x86, arm) _mm256_##x86##_ps
#elif defined(__x86_64__)
#define LANES 4
#define TILE_WIDTH 2
#define NATIVE(x86, arm) _mm_##x86##_ps
#else
#define LANES 4
#define TILE_WIDTH 4
#define NATIVE(x86, arm) v##arm##q_f32
#endif

#define PRIMITIVE static inline __attribute__((always_inline))

typedef float vec __attribute__((vector_size(4 * LANES)));
typedef int32_t ivec __attribute__((vector_size(4 * LANES)));
typedef uint32_t uvec __attribute__((vector_size(4 * LANES)));

#define ROUNDER 12582912.0f /* 1.5 * 2^23: adding it rounds a float into its low bits */

PRIMITIVE vec vload(const float *p) { vec v; memcpy(&v, p, sizeof v); return v; }
PRIMITIVE void vstore(float *p, vec v) { memcpy(p, &v, sizeof v); }
PRIMITIVE vec vset(float x) { return x - (vec){0}; }
PRIMITIVE vec vmin(vec a, vec b) { return NATIVE(min, min)(a, b); }
PRIMITIVE vec vmax(vec a, vec b) { return NATIVE(max, max)(a, b); }
PRIMITIVE vec vsqrt(vec v) { return NATIVE(sqrt, sqrt)(v); }
PRIMITIVE vec vabs(vec v) { return (vec)((ivec)v & 0x7fffffff); }
PRIMITIVE vec vsign(vec v) { return (vec)(((ivec)v & INT32_MIN) | (ivec)vset(1)); } /* never 0 */

/* a * b + c */
PRIMITIVE vec vfma(vec a, vec b, vec c) {
#if defined(__FMA__)
  return NATIVE(fmadd, )(a, b, c);
#elif defined(__aarch64__)
  return vfmaq_f32(c, a, b);
#else
  return a * b + c;
#endif
}

/* a < b ? yes : no */
PRIMITIVE vec vif_less(vec a, vec b, vec yes, vec no) {
  ivec less = a < b;
  return (vec)((less & (ivec)yes) | (~less & (ivec)no));
}

/* Bit i says whether a[i] >= b[i]. */
PRIMITIVE uint64_t vbits_at_least(vec a, vec b) {
#if LANES == 16
  return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ);
#elif defined(__x86_64__)
  return NATIVE(movemask, )((vec)(a >= b));
#else
  return vaddvq_s32((a >= b) & (ivec){1, 2, 4, 8});
#endif
}

/* Exchanges lanes that are `distance` apart, a power of two. */
#if LANES == 16
#define SWAP(v, distance) _mm512_permutexvar_ps((__m512i)(distance ^ \
    (ivec){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}), v)
#elif LANES == 8
#define SWAP(v, distance) \
    _mm256_permutevar8x32_ps(v, (__m256i)(distance ^ (ivec){0, 1, 2, 3, 4, 5, 6, 7}))
#else
#define SWAP(v, distance) ((vec){v[distance], v[1 ^ distance], v[2 ^ distance], v[3 ^ distance]})
#endif

/* Folds in halves, so that a longer sum folded likewise rounds alike for any LANES. */
PRIMITIVE float vsum(vec v) {
  for (int distance = LANES / 2; distance; distance /= 2) v += SWAP(v, distance);
  return v[0];
}

PRIMITIVE float vlargest(vec v) {
  for (int distance = LANES / 2; distance; distance /= 2) v = vmax(v, SWAP(v, distance));
  return v[0];
}

/* A vector from runs of eight floats: it starts at `low` and, if longer, goes on at `high`. */
PRIMITIVE vec vload_octets(const float *low, const float *high) {
#if LANES == 16
  return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(low)), _mm256_loadu_ps(high), 1);
#else
  return vload(low);
#endif
}

PRIMITIVE vec vload_signed_bytes(const int8_t *p) {
#if LANES == 16
  ivec whole = (ivec)_mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i *)p));
#elif LANES == 8
  ivec whole = (ivec)_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)p));
#else
  int8_t bytes __attribute__((vector_size(4)));
  memcpy(&bytes, p, sizeof bytes);
  ivec whole = __builtin_convertvector(bytes, ivec);
#endif
  return __builtin_convertvector(whole, vec);
}

/* Stores the whole parts of non-negative values and returns their fractions. */
PRIMITIVE vec vsplit(int32_t *whole, vec v) {
  ivec truncated = __builtin_convertvector(v, ivec);
  memcpy(whole, &truncated, sizeof truncated);
  return v - __builtin_convertvector(truncated, vec);
}

/* Truncates values in [0, 256) to bytes. */
PRIMITIVE void vstore_bytes(uint8_t *p, vec v) {
  ivec whole = __builtin_convertvector(v, ivec);
#if LANES == 16
  __m128i bytes = _mm512_cvtepi32_epi8((__m512i)whole);
#elif LANES == 8
  __m128i shorts = _mm_packs_epi32(_mm256_castsi256_si128((__m256i)whole),
                                   _mm256_extracti128_si256((__m256i)whole, 1));
  __m128i bytes = _mm_packus_epi16(shorts, shorts);
#elif defined(__x86_64__)
  __m128i shorts = _mm_packs_epi32((__m128i)whole, (__m128i)whole);
  __m128i bytes = _mm_packus_epi16(shorts, shorts);
#else
  int8x8_t bytes = vmovn_s16(vcombine_s16(vmovn_s32(whole), vmovn_s32(whole)));
#endif
  memcpy(p, &bytes, LANES);
}

/* Finite float16, whose exponent's bias is 112 less. Below 2^-14, it counts in steps of 2^-24. */
typedef uint16_t hvec __attribute__((vector_size(2 * LANES)));

PRIMITIVE vec vload_halves(const uint16_t *p) {
  hvec halves;
  memcpy(&halves, p, sizeof halves);
  ivec bits = __builtin_convertvector(halves, ivec), size = bits & 0x7fff;
  vec steps = __builtin_convertvector(size, vec), normal = (vec)((size << 13) + (112 << 23));
  vec value = vif_less(steps, vset(1024), steps * 0x1p-24f, normal);
  return (vec)((uvec)value | (uvec)(bits ^ size) << 16);
}

/* Rounds to the nearest, and a tie to even. */
PRIMITIVE void vstore_halves(uint16_t *p, vec v) {
  uvec size = (uvec)vabs(v), normal = (size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13;
  uvec steps = (uvec)(vabs(v) + 0.5f) - (uvec)vset(0.5f);
  uvec bits = (uvec)vif_less(vabs(v), vset(0x1p-14f), (vec)steps, (vec)normal);
  hvec halves = __builtin_convertvector(bits | ((uvec)v ^ size) >> 16, hvec);
  memcpy(p, &halves, sizeof halves);
}

/* 2^v for v in [-126, 0], within a relative 3e-7, and exactly 1 at 0. */
PRIMITIVE vec vexp2(vec v) {
  vec rounded = v + ROUNDER, f = v - (rounded - ROUNDER);
  vec p = vfma(vset(1.32647e-3f), f, vset(9.67151e-3f));
  p = vfma(p, f, vset(5.550734e-2f));
  p = vfma(p, f, vset(0.24022242f));
  p = vfma(p, f, vset(0.69314698f));
  p = vfma(p, f, vset(1.0f));
  return (vec)((uvec)p + ((uvec)rounded << 23));
}

/* A lane of an ivec may hold a pair of 16-bit integers, the first in its low half. */
PRIMITIVE ivec iload(const int32_t *p) { ivec v; memcpy(&v, p, sizeof v); return v; }
PRIMITIVE ivec iset(int32_t x) { return x - (ivec){0}; }
PRIMITIVE vec vfloat(ivec v) { return __builtin_convertvector(v, vec); }

/* Rounds values of magnitude below 2^15 to pairs. */
PRIMITIVE void vstore_pairs(int32_t *p, vec first, vec second) {
  uvec pairs = ((uvec)(first + ROUNDER) & 0xffff) | (uvec)(second + ROUNDER) << 16;
  memcpy(p, &pairs, sizeof pairs);
}

/* sum + the dot product of each two pairs: twice the multiplications of vfma, in the same time. */
PRIMITIVE ivec idot_pairs(ivec a, ivec b, ivec sum) {
#if LANES == 16
  return sum + (ivec)_mm512_madd_epi16((__m512i)a, (__m512i)b);
#elif LANES == 8
  return sum + (ivec)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#elif defined(__x86_64__)
  return sum + (ivec)_mm_madd_epi16((__m128i)a, (__m128i)b);
#else
  sum = vmlal_s16(sum, vmovn_s32(a), vmovn_s32(b));
  return vmlal_s16(sum, vshrn_n_s32(a, 16), vshrn_n_s32(b, 16));
#endif
}

/* Starts to bring `count` floats into the cache. */
PRIMITIVE void prefetch(const float *p, long count) {
  for (long i = 0; i < count; i += 16) __builtin_prefetch(p + i);
}

/* Eight floats, whatever LANES is: one for each orientation of a gradient histogram. */
#if LANES >= 8
typedef float octet __attribute__((vector_size(32)));
PRIMITIVE octet oadd_scaled(octet sum, float x, octet v) { return sum + x * v; }
PRIMITIVE octet oscale(float x, octet v) { return x * v; }
#else
typedef struct { vec low, high; } octet;
PRIMITIVE octet oadd_scaled(octet sum, float x, octet v) {
  return (octet){sum.low + x * v.low, sum.high + x * v.high};
}
PRIMITIVE octet oscale(float x, octet v) { return (octet){x * v.low, x * v.high}; }
#endif
PRIMITIVE octet oload(const float *p) { octet v; memcpy(&v, p, sizeof v); return v; }
PRIMITIVE void ostore(float *p, octet v) { memcpy(p, &v, sizeof v); }
