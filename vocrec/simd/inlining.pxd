cdef extern from *:
    # Inlined into a large function, a loop can lose some of its registers, and half its speed.
    ctypedef void never_inlined "__attribute__((noinline)) void"
