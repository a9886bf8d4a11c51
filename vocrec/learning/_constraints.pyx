"""One sweep of pairwise dual ascent over the examples of `constraints.py`."""

from libc.stdint cimport int8_t, int64_t

from vocrec.simd.rows cimport dot_bytes
from vocrec.simd.vector cimport *


cdef class Dual:
    """A share is a constraint's part of its example's cost. What they leave is with the slack."""

    cdef:
        const int8_t[:, ::1] rows  # the last is zeros, and stands for the slack
        const float[::1] margins, costs, variances, lower
        float[::1] shares, violations, free, weights
        Py_ssize_t slack

    def __init__(self, rows, margins, costs, shares, violations, variances, lower, free, weights):
        self.rows, self.margins, self.costs, self.shares = rows, margins, costs, shares
        self.violations, self.variances, self.lower = violations, variances, lower
        self.free, self.weights, self.slack = free, weights, len(rows) - 1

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
                    self.violations[i] = violation = self.margins[i] - dot_bytes(
                        &self.rows[i, 0], &self.weights[0], self.rows.shape[1]
                    )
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
