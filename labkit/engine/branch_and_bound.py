"""The best models of each size, by branch and bound.

A node stands for all the models that hold its fixed columns and any of its undecided ones. None of them fits better
than the one with every undecided column, so a node is abandoned once that rules out a record at every size.

The search decides single columns. Deciding one settles the rest of its term, and whatever the hierarchy ties to it.
The bounds ignore those ties, which can only make them cautious. A set of terms is an integer with a bit for each.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from labkit.engine.arrays import Bools, Floats, Ints, SideBySide
from labkit.engine.qr import triangle
from labkit.engine.space import Space
from labkit.progress import progress

BATCH_NUMBERS = 240_000
SHRINKAGES = (0.95, 0.85)  # any gives a true bound. One of these two is nearly always close to the tightest


class _Records:
    """The best models met so far. `to_beat[p]` is the SSRes that another of size p must get under."""

    def __init__(self, sizes: int, n_best: int, rounding: float) -> None:
        self.n_best, self.rounding = n_best, rounding
        self.by_size: list[dict[int, float]] = [{} for _ in range(sizes)]
        self.to_beat = np.full(sizes, np.inf)

    def offer(self, models: Ints, p: Ints, ss_resid: Floats) -> None:
        better = (ss_resid < self.to_beat[p]).nonzero()[0]
        better = better[ss_resid[better].argsort(kind="stable")]
        for model, size, ss in zip(models[better].tolist(), p[better].tolist(), ss_resid[better].tolist(), strict=True):
            if ss < self.to_beat[size]:
                records = self.by_size[size]
                records[model] = ss
                if len(records) > self.n_best:
                    del records[max(records, key=records.__getitem__)]
                if len(records) == self.n_best:
                    self.to_beat[size] = max(records.values()) * (1 - 1e-13) - self.rounding


@dataclass
class _Nodes(SideBySide):
    """Nodes with equally many undecided columns, u. The vectors have u coordinates, in the span of those columns.

    The first u are what the fixed columns leave of each undecided one: projecting y on one gives the gain from adding
    it. The next u point along what only that column explains, and give the cost of dropping it. The last is y.
    """

    vectors: Floats
    columns: Ints  # which those are
    taken: Ints  # the terms that must be in
    refused: Ints
    p: Ints  # the fixed columns
    ss_all: Floats  # SSRes with every undecided column
    least: Floats  # for 1 to u further columns, a lower bound on SSRes
    share: Floats  # of the whole search, for the progress bar


def find_best(space: Space, forced: Bools, n_best: int, good: tuple[Bools, Ints, Floats]) -> Bools:
    """A row per model, marking its terms. The full model must have no aliased column.

    `good` has some models with their p and SSRes. The better those are, the sooner a node can be abandoned.
    """
    tree = _Tree(space, n_best)
    tree.records.offer(good[0] @ tree.bits, *good[1:])
    root = tree.root(forced)
    waiting: list[list[_Nodes]] = [[] for _ in range(root.columns.shape[1] + 1)]  # by the number undecided
    waiting[-1].append(root)
    with progress("Searching") as advance:
        while levels := [level for level, batches in enumerate(waiting) if batches and level]:
            # Going deep keeps the memory small, but only a full batch is worth numpy's overhead.
            full = (level for level in levels if sum(each.vectors.size for each in waiting[level]) >= BATCH_NUMBERS)
            level = next(full, levels[-1])
            nodes = _next_batch(waiting[level])
            children = tree.branch(nodes)
            if len(children) and level > 1:
                waiting[level - 1].append(children)
            advance(max(nodes.share.sum() - children.share.sum() * (level > 1), 0))
    found = np.array([model for records in tree.records.by_size for model in records])
    return np.asarray(found[:, None] & tree.bits > 0)


def _next_batch(batches: list[_Nodes]) -> _Nodes:
    parts = [batches.pop()]
    while batches and sum(each.vectors.size for each in parts) < BATCH_NUMBERS:
        parts.append(batches.pop())
    nodes = _Nodes.joined(parts)
    if len(nodes) > 2 * (most := BATCH_NUMBERS // nodes.vectors[0].size + 1):
        batches.append(nodes[most:])
        return nodes[:most]
    return nodes


class _Tree:
    def __init__(self, space: Space, n_best: int) -> None:
        self.space, self.bits = space, 1 << np.arange(space.terms)
        ties = space.contains | np.eye(space.terms, dtype=bool)
        self.brings, self.takes_away = ties @ self.bits, ties.T @ self.bits
        self.has_wide_terms = space.widths.max(initial=1) > 1
        self.records = _Records(len(space.owner) + 1, n_best, space.columns.noise[-1] ** 2)

    def root(self, forced: Bools) -> _Nodes:
        is_forced = self.space.columns_in(forced)
        p, order = int(is_forced.sum()), np.argsort(~is_forced, kind="stable")
        small = triangle(self.space.columns.triangle[:, [*order, -1]])
        columns, y, ss_all = small[p:-1, p:-1], small[p:-1, -1], small[-1:, -1] ** 2
        taken, sizes = np.array([forced @ self.bits]), np.array([p])
        self.records.offer(taken, sizes, ss_all + y @ y)
        self.records.offer(np.array([self.bits.sum()]), sizes + len(y), ss_all)
        inverse = np.linalg.inv(columns)
        self.owner, self.own_part = self.space.owner[order[p:]], _own_part(inverse)
        vectors, undecided = np.vstack([columns.T, inverse, y])[None], np.arange(len(y))[None]
        return _Nodes(vectors, undecided, taken, 0 * taken, sizes, ss_all, np.zeros(undecided.shape), np.ones(1))

    def branch(self, nodes: _Nodes) -> _Nodes:
        """Decide one more column of each node, both ways, and return the children that could still hold a record."""
        u, each, owner = nodes.columns.shape[1], np.arange(len(nodes)), self.owner[nodes.columns]
        along = (nodes.vectors @ nodes.vectors[:, -1, :, None])[:, :, 0]
        squares = np.vecdot(nodes.vectors, nodes.vectors)
        change = along[:, :-1] ** 2 / squares[:, :-1]
        gain, cost, ss_fixed = change[:, :u], change[:, u:], nodes.ss_all + squares[:, -1]
        worth = (
            _term_costs(nodes.vectors, owner, along[:, u:-1] / squares[:, u:-1], cost) if self.has_wide_terms else cost
        )

        # Dropping t columns costs at least the t-th smallest cost. Adding just one or two can be tried out.
        to_beat = self.records.to_beat[nodes.p[:, None] + np.arange(1, u + 1)]
        least = np.maximum(nodes.least, nodes.ss_all[:, None])
        least[:, :-1] = np.maximum(least[:, :-1], nodes.ss_all[:, None] + np.sort(worth, axis=1)[:, -2::-1])
        least[:, 0] = np.maximum(least[:, 0], ss_fixed * (1 - 1e-12) - gain.max(axis=1))
        if u > 2 and len(pairs := (least[:, 1] < to_beat[:, 1]).nonzero()[0]):
            best_pair = _most_from_two(nodes.vectors[pairs, :u], along[pairs, :u], squares[pairs, :u])
            least[pairs, 1] = np.maximum(least[pairs, 1], ss_fixed[pairs] * (1 - 1e-9) - best_pair)

        bits = self.bits[owner]
        must_take, must_refuse = bits & nodes.taken[:, None] > 0, bits & nodes.refused[:, None] > 0
        # Deciding on a column that matters both ways tightens the bounds of both children.
        column = np.where(must_take | must_refuse, np.inf, worth * gain).argmax(axis=1)
        term = owner[each, column]
        taken, refused = nodes.taken | self.brings[term], nodes.refused | self.takes_away[term]
        may_take, may_refuse = ~must_refuse[each, column], ~must_take[each, column]

        # Taking the column makes a model, unless that leaves a term half in or without those it contains.
        whole = may_take & ((bits & taken[:, None] > 0).sum(axis=1) == 1)
        if len(hopeful := (whole & (least[:, 0] < to_beat[:, 0])).nonzero()[0]):
            y, vector = nodes.vectors[hopeful, -1], nodes.vectors[hopeful, column[hopeful]]
            left = y - vector * (along[hopeful, column[hopeful]] / squares[hopeful, column[hopeful]])[:, None]
            self.records.offer(taken[hopeful], nodes.p[hopeful] + 1, nodes.ss_all[hopeful] + np.vecdot(left, left))

        ss_without = nodes.ss_all + cost[each, column]
        gain_with, gain_without = _most_from_many(along[:, :u], along[:, u:-1], self.own_part[nodes.columns], column)
        least_with = np.maximum(least[:, 1:], ss_fixed[:, None] * (1 - 1e-9) - gain_with)
        least_without = np.maximum(least[:, :-1], ss_fixed[:, None] * (1 - 1e-9) - gain_without)
        least_without = np.maximum(least_without, (nodes.ss_all + worth[each, column])[:, None])
        may_take &= (least_with < to_beat[:, 1:]).any(axis=1)
        may_refuse &= (least_without < to_beat[:, :-1]).any(axis=1)
        refusing, parent = np.array([may_take, may_refuse]).nonzero()
        taking, column = refusing == 0, column[parent]
        others, direction = _rows_without(u)[column], nodes.vectors[parent, column + u * refusing]
        return _Nodes(
            _without_direction(
                nodes.vectors.reshape(-1, u).take(others + (2 * u + 1) * parent[:, None], axis=0), direction
            ),
            nodes.columns[parent[:, None], others[:, : u - 1]],
            np.where(taking, taken[parent], nodes.taken[parent]),
            np.where(taking, nodes.refused[parent], refused[parent]),
            nodes.p[parent] + taking,
            np.where(taking, nodes.ss_all[parent], ss_without[parent]),
            np.concatenate([least_with[may_take], least_without[may_refuse]]),
            nodes.share[parent] / np.where(may_take & may_refuse, 2, 1)[parent],
        )


def _own_part(inverse: Floats) -> Floats:
    """A diagonal D that can be taken from X′X, here or in any node below, and leave no negative eigenvalue."""
    lengths = np.linalg.norm(inverse, axis=1)
    stretch = np.linalg.norm(inverse / lengths[:, None], 2) if len(inverse) else 1.0
    return np.asarray((1 - 1e-9) / (lengths * stretch) ** 2)


def _most_from_many(products: Floats, slopes: Floats, own: Floats, column: Ints) -> tuple[Floats, Floats]:
    """Upper bounds on the fall in SSRes from adding 1, 2, … other columns: with `column`, and without it.

    Write X′X = S + D, where S is what the columns share. Since β′Sβ ≥ 2g′Sβ − g′Sg for any g, the fall is at most g′Sg,
    plus (X′y − Sg)² / D for each column that is used. So the columns no longer interact, and can simply be sorted.
    A multiple of the slopes b makes a good g, and a cheap one, as Sb = X′y − Db.
    """
    shrink, at = np.array(SHRINKAGES)[:, None, None], (slice(None), np.arange(len(column)), column)
    shared = products - own * slopes
    each_alone = (products - shrink * shared) ** 2 / own
    that_column, each_alone[at] = each_alone[at][:, :, None], 0
    most = shrink**2 * np.vecdot(slopes, shared)[:, None] + np.sort(each_alone)[:, :, :0:-1].cumsum(axis=2)
    return (most + that_column).min(axis=0), most.min(axis=0)


def _term_costs(vectors: Floats, owner: Ints, slopes: Floats, cost: Floats) -> Floats:
    """A term leaves whole, which costs at least y's projection on any blend of its columns' directions."""
    same_term = owner[:, :, None] == owner[:, None, :]
    blend = (same_term * slopes[:, None, :]) @ vectors[:, owner.shape[1] : -1]
    size = np.vecdot(blend, blend)
    return np.asarray(np.maximum(cost, np.vecdot(blend, vectors[:, -1:]) ** 2 / np.where(size > 0, size, np.inf)))


def _most_from_two(columns: Floats, along: Floats, squares: Floats) -> Floats:
    """The largest fall in SSRes from adding a pair. One too collinear to judge from its correlation has no limit."""
    u, lengths = columns.shape[1], np.sqrt(squares)
    (first, second), along, columns = _pairs(u), along / lengths, columns / lengths[:, :, None]
    r = (columns @ columns.swapaxes(1, 2)).reshape(-1, u * u).take(first * u + second, axis=1)
    apart, alone = 1 - r * r, along.take(first, axis=1)
    gain = alone**2 + (along.take(second, axis=1) - r * alone) ** 2 / np.maximum(apart, 1e-5)
    return np.where(apart.min(axis=1) > 1e-5, gain.max(axis=1), np.inf)


@cache
def _pairs(columns: int) -> tuple[Ints, Ints]:
    return np.triu_indices(columns, 1)


@cache
def _rows_without(u: int) -> Ints:
    """For each undecided column, the vectors that remain once its own two are gone."""
    its_own = np.arange(u)[:, None] == np.append(np.arange(2 * u) % u, -1)
    return np.nonzero(~its_own)[1].reshape(u, -1)


def _without_direction(vectors: Floats, direction: Floats) -> Floats:
    """Reflect each node's vectors so that `direction` becomes the first coordinate, and drop that coordinate."""
    mirror = direction.copy()
    length = np.copysign(np.sqrt(np.vecdot(direction, direction)), direction[:, 0])
    mirror[:, 0] += length
    across = (vectors @ mirror[:, :, None])[:, :, 0] / (length * mirror[:, 0])[:, None]
    reflected = np.einsum("bi,bj->bij", across, mirror[:, 1:])
    return np.asarray(np.subtract(vectors[:, :, 1:], reflected, out=reflected))
