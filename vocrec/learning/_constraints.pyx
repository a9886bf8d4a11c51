"""One sweep of pairwise dual ascent over the examples of `constraints.py`."""

from libc.stdint cimport int8_t, int64_t

from vocrec.simd.rows cimport dot_bytes
from vocrec.simd.vector cimport *

import numpy as np


cdef class Dual:
    """A share is a constraint's part of its example's cost. What they leave is with the slack."""

    cdef:
        const int8_t[:, ::1] rows  # the last stands for the slack
        const float[::1] margins, costs
        float[::1] shares, violations, weights
        Py_ssize_t slack

    def __init__(self, rows, margins, costs, shares, violations, weights):
        self.rows, self.margins, self.costs, self.shares = rows, margins, costs, shares
        self.violations, self.weights, self.slack = violations, weights, len(rows) - 1

    # A subclass says how rows are read.

    cdef float score(self, Py_ssize_t i) noexcept nogil:
        pass

    cdef float distance(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        pass

    cdef void move(self, Py_ssize_t to, Py_ssize_t source, float amount) noexcept nogil:
        pass

    def start(self, const int64_t[::1] members):
        """Adds these constraints, at their shares, to the weights."""
        cdef Py_ssize_t k
        with nogil:
            for k in range(members.shape[0]):
                self.move(members[k], self.slack, self.shares[members[k]] * self.costs[members[k]])

    def sweep(
        self,
        const int64_t[::1] members,  # in: the constraints, by example
        const int64_t[::1] starts,  # in: of each example's, and the end
        const int64_t[::1] order,  # in: the examples to visit
        float[::1] gaps,  # out: each one's part of the duality gap, when it was visited
    ):
        """In each example, moves cost from the least violated constraint to the most."""
        cdef Py_ssize_t turn, example, k, i, to, source
        cdef float violation, most, least, unspent, paid, cost, step
        with nogil:
            for turn in range(order.shape[0]):
                example, to, source = order[turn], self.slack, self.slack
                most, least, unspent, paid = 0, 1e30, 1, 0
                for k in range(starts[example], starts[example + 1]):
                    i = members[k]
                    self.violations[i] = violation = self.margins[i] - self.score(i)
                    unspent, paid = unspent - self.shares[i], paid + self.shares[i] * violation
                    if violation > most:
                        to, most = i, violation
                    if self.shares[i] > 0 and violation < least:
                        source, least = i, violation
                if unspent > 1e-6 and least > 0:
                    source, least = self.slack, 0
                cost = self.costs[members[starts[example]]]
                gaps[example] = cost * (most - paid)
                if most > least:
                    self.shares[self.slack] = unspent
                    step = (most - least) / (cost * self.distance(to, source) + <float>1e-20)
                    step = min(step, self.shares[source])
                    self.shares[to] += step
                    self.shares[source] -= step
                    self.move(to, source, step * cost)


cdef class Bounded(Dual):
    """Under a `Prior`. The slack's row is zeros."""

    cdef:
        const float[::1] variances, lower
        float[::1] free

    def __init__(self, variances, lower, free, *rest):
        super().__init__(*rest)
        self.variances, self.lower, self.free = variances, lower, free

    cdef float score(self, Py_ssize_t i) noexcept nogil:
        return dot_bytes(&self.rows[i, 0], &self.weights[0], self.rows.shape[1])

    cdef float distance(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        cdef const int8_t *first = &self.rows[i, 0]
        cdef const int8_t *second = &self.rows[j, 0]
        cdef const float *variances = &self.variances[0]
        cdef vec apart, total = vset(0)
        cdef Py_ssize_t at
        for at from 0 <= at < self.rows.shape[1] by LANES:
            apart = vload_signed_bytes(first + at) - vload_signed_bytes(second + at)
            total += apart * apart * vload(variances + at)
        return vsum(total)

    cdef void move(self, Py_ssize_t to, Py_ssize_t source, float amount) noexcept nogil:
        cdef const int8_t *first = &self.rows[to, 0]
        cdef const int8_t *second = &self.rows[source, 0]
        cdef const float *variances = &self.variances[0]
        cdef const float *lower = &self.lower[0]
        cdef float *free = &self.free[0]
        cdef float *weights = &self.weights[0]
        cdef vec apart, value
        cdef Py_ssize_t at
        for at from 0 <= at < self.rows.shape[1] by LANES:
            apart = vload_signed_bytes(first + at) - vload_signed_bytes(second + at)
            value = vfma(apart * vset(amount), vload(variances + at), vload(free + at))
            vstore(free + at, value)
            vstore(weights + at, vmax(value, vload(lower + at)))


cdef class Scaled(Dual):
    """Each block of a row has a scale. Those of the slack are 0, and such blocks are skipped."""

    cdef:
        const float[:, ::1] scales
        float[::1] squares  # of each row's length, once that is known
        Py_ssize_t block

    def __init__(self, scales, *rest):
        super().__init__(*rest)
        self.scales, self.block = scales, self.rows.shape[1] // scales.shape[1]
        self.squares = np.zeros(len(scales), np.float32)

    cdef float score(self, Py_ssize_t i) noexcept nogil:
        cdef Py_ssize_t k, at
        cdef float total = 0
        for k in range(self.scales.shape[1]):
            if self.scales[i, k]:
                at = k * self.block
                total += self.scales[i, k] * dot_bytes(
                    &self.rows[i, at], &self.weights[at], self.block
                )
        return total

    cdef float distance(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        cdef const int8_t *first = &self.rows[i, 0]
        cdef const int8_t *second = &self.rows[j, 0]
        cdef bint is_length = self.slack in (i, j)
        cdef vec one, other, apart, total = vset(0)
        cdef Py_ssize_t k, at
        if is_length and self.squares[min(i, j)]:
            return self.squares[min(i, j)]
        for k in range(self.scales.shape[1]):
            if self.scales[i, k] or self.scales[j, k]:
                one, other = vset(self.scales[i, k]), vset(self.scales[j, k])
                for at from k * self.block <= at < (k + 1) * self.block by LANES:
                    apart = one * vload_signed_bytes(first + at)
                    apart -= other * vload_signed_bytes(second + at)
                    total += apart * apart
        if is_length:
            self.squares[min(i, j)] = vsum(total)
        return vsum(total)

    cdef void move(self, Py_ssize_t to, Py_ssize_t source, float amount) noexcept nogil:
        cdef Py_ssize_t k
        for k in range(self.scales.shape[1]):
            self.add(to, k, amount * self.scales[to, k])
            self.add(source, k, -amount * self.scales[source, k])

    cdef inline void add(self, Py_ssize_t i, Py_ssize_t k, float amount) noexcept nogil:
        cdef const int8_t *row = &self.rows[i, k * self.block]
        cdef float *weights = &self.weights[k * self.block]
        cdef Py_ssize_t at, length = self.block if amount else 0
        for at from 0 <= at < length by LANES:
            vstore(weights + at, vfma(vset(amount), vload_signed_bytes(row + at), vload(weights + at)))
