from libc.stdint cimport int8_t, int32_t, uint8_t, uint16_t, uint64_t

cdef extern from "vector.h" nogil:
    enum:
        LANES
        TILE_WIDTH

    # Declared as a float so that Cython passes + - * / through to C.
    ctypedef float vec
    ctypedef int ivec
    ctypedef struct octet:
        pass

    vec vload(const float *p)
    vec vload_octets(const float *low, const float *high)
    vec vload_signed_bytes(const int8_t *p)
    void vstore(float *p, vec v)
    void vstore_bytes(uint8_t *p, vec v)
    vec vload_halves(const uint16_t *p)
    void vstore_halves(uint16_t *p, vec v)
    vec vsplit(int32_t *whole, vec v)
    vec vset(float x)
    vec vmin(vec a, vec b)
    vec vmax(vec a, vec b)
    vec vsqrt(vec v)
    vec vabs(vec v)
    vec vsign(vec v)
    vec vexp2(vec v)
    vec vfma(vec a, vec b, vec c)
    vec vif_less(vec a, vec b, vec yes, vec no)
    uint64_t vbits_at_least(vec a, vec b)
    float vsum(vec v)
    float vlargest(vec v)

    ivec iload(const int32_t *p)
    ivec iset(int32_t x)
    ivec idot_pairs(ivec a, ivec b, ivec sum)
    vec vfloat(ivec v)
    void vstore_pairs(int32_t *p, vec first, vec second)

    octet oload(const float *p)
    void ostore(float *p, octet v)
    octet oscale(float x, octet v)
    octet oadd_scaled(octet sum, float x, octet v)

    void prefetch(const float *p, Py_ssize_t count)
    int lowest_bit "__builtin_ctzll"(uint64_t bits)
    int count_bits "__builtin_popcountll"(uint64_t bits)
