/* Vectors of bytes from 0 to 127, as wide as those of vector.h. */
#pragma once
#include "vector.h"

#define BYTE_LANES (4 * LANES)
typedef int8_t bvec __attribute__((vector_size(BYTE_LANES)));

PRIMITIVE bvec bload(const int8_t *p) { bvec v; memcpy(&v, p, sizeof v); return v; }
PRIMITIVE void bstore(int8_t *p, bvec v) { memcpy(p, &v, sizeof v); }

PRIMITIVE bvec bmax(bvec a, bvec b) {
#if LANES == 16
  return (bvec)_mm512_max_epu8((__m512i)a, (__m512i)b);
#elif LANES == 8
  return (bvec)_mm256_max_epu8((__m256i)a, (__m256i)b);
#elif defined(__x86_64__)
  return (bvec)_mm_max_epu8((__m128i)a, (__m128i)b);
#else
  return (bvec)vmaxq_s8((int8x16_t)a, (int8x16_t)b);
#endif
}

/* Bit i says whether a[i] != b[i]. */
PRIMITIVE uint64_t bbits_unequal(bvec a, bvec b) {
#if LANES == 16
  return _mm512_cmpneq_epi8_mask((__m512i)a, (__m512i)b);
#elif LANES == 8
  return (uint32_t)_mm256_movemask_epi8((__m256i)(a != b));
#elif defined(__x86_64__)
  return _mm_movemask_epi8((__m128i)(a != b));
#else
  const uint8x16_t places = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  uint8x16_t bits = (uint8x16_t)(a != b) & places;
  return vaddv_u8(vget_low_u8(bits)) | vaddv_u8(vget_high_u8(bits)) << 8;
#endif
}

/* sum + the squares of each lane's four bytes. */
PRIMITIVE ivec badd_squares(bvec v, ivec sum) {
  ivec even = (ivec)v & 0x00ff00ff, odd = (ivec)v >> 8 & 0x00ff00ff;
  return idot_pairs(even, even, idot_pairs(odd, odd, sum));
}
