"""The routes to one destination, as a tree whose channels ascend an order.

A tree is a row of codes, `port + 8 vc`, one for each chip. `rank[chip, code]` is a channel's place
in the order, or -1 if it does not exist. `link[chip, port]` is the counter of a link's load.
"""

import numpy as np

from tpuplan.network.compiled import Array, compiled

HERE = 255
TOP = 2**30


@compiled
def plant(ahead: Array, rank: Array, descending: Array, roots: Array, trees: Array) -> bool:
    """Short trees where they reach every chip, and else the widest. False if neither does."""
    chips = len(ahead)
    held, depth = np.empty(chips, np.int32), np.empty(chips, np.int32)
    queue = np.empty(chips, np.int32)
    for index in range(len(roots)):
        tree, root = trees[index], roots[index]
        if _shortest(ahead, rank, root, tree, held, depth, queue) < chips:
            tree[:], held[:] = HERE, -1
            held[root], reached = TOP, 1
            for channel in descending:
                chip, code = channel // rank.shape[1], channel % rank.shape[1]
                if held[chip] < 0 and held[ahead[chip, code & 7]] >= 0:
                    tree[chip], held[chip] = code, rank[chip, code]
                    reached += 1
            if reached < chips:
                return False
    return True


@compiled
def _shortest(
    ahead: Array, rank: Array, root: int, tree: Array, held: Array, depth: Array, queue: Array
) -> int:
    """Breadth first. Among equally short ways the highest channel leaves others the most room."""
    tree[:], held[:], depth[:] = HERE, -1, TOP
    held[root], depth[root], queue[0] = TOP, 0, root
    done, reached = 0, 1
    while done < reached:
        parent = queue[done]
        done += 1
        for port in range(6):
            chip = ahead[parent, port]
            if chip >= 0 and depth[chip] > depth[parent]:
                for code in range(port ^ 1, rank.shape[1], 8):
                    if held[chip] < rank[chip, code] < held[parent]:
                        if held[chip] < 0:
                            queue[reached], depth[chip] = chip, depth[parent] + 1
                            reached += 1
                        tree[chip], held[chip] = code, rank[chip, code]
    return reached


@compiled
def _leaves_first(ahead: Array, root: int, tree: Array, work: Array) -> None:
    """Each chip's parent and subtree size, and an order with every chip before its parent."""
    parent, size, order, waiting = work[0], work[1], work[2], work[3]
    size[:], waiting[:] = 1, 0
    for chip in range(len(tree)):
        parent[chip] = root if chip == root else ahead[chip, tree[chip] & 7]
        waiting[parent[chip]] += 1
    found = 0
    for chip in range(len(tree)):
        order[found] = chip
        found += waiting[chip] == 0
    for index in range(len(tree) - 1):
        chip = order[index]
        above = parent[chip]
        size[above] += size[chip]
        waiting[above] -= 1
        order[found] = above
        found += waiting[above] == 0


@compiled
def add_loads(ahead: Array, link: Array, roots: Array, trees: Array, load: Array) -> None:
    work = np.empty((4, len(ahead)), np.int32)
    for index in range(len(roots)):
        _leaves_first(ahead, roots[index], trees[index], work)
        for chip in range(len(ahead)):
            if chip != roots[index]:
                load[link[chip, trees[index, chip] & 7]] += work[1, chip]


@compiled
def improve(
    ahead: Array,
    link: Array,
    rank: Array,
    roots: Array,
    trees: Array,
    load: Array,
    softness: float,
    seed: int,
) -> None:
    """Offer each chip of each tree, with its subtree, one other channel.

    A link costs exp(load / softness), and a move is made if it saves more than it costs.
    """
    chips, codes = rank.shape
    price = np.exp((load - load.max()) / softness)
    rise = np.exp(np.minimum(np.arange(chips + 1) / softness, 200.0))
    shares_counters = len(load) < link.size
    work, cost = np.empty((6, chips), np.int32), np.empty(chips)
    parent, size, order, held, used = work[0], work[1], work[2], work[4], work[5]
    old, new = np.empty(chips, np.int32), np.empty(chips, np.int32)
    state = np.uint64(seed)
    for index in range(len(roots)):
        tree, root = trees[index], roots[index]
        _leaves_first(ahead, root, tree, work)
        held[root], cost[root] = TOP, 0.0
        for step in range(chips - 2, -1, -1):
            chip = order[step]
            held[chip], used[chip] = rank[chip, tree[chip]], link[chip, tree[chip] & 7]
            cost[chip] = price[used[chip]] + cost[parent[chip]]
        is_downwards = (seed + index) & 1
        for step in range(chips - 1):
            chip = order[chips - 2 - step if is_downwards else step]
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            random = int(np.int64(state >> np.uint64(24)))
            floor = -1
            for port in range(6):
                child = ahead[chip, port]
                if child >= 0 and parent[child] == chip:
                    floor = max(floor, held[child])
            # The costs may be a little old, so they only choose which move is worth a close look.
            cost[chip] = price[used[chip]] + cost[parent[chip]]
            now, first, first_vc = tree[chip] & 7, (random >> 8) % 6, (random >> 20) << 3
            choice = -1
            for turn in range(6):
                port = first + turn - 6 * (first + turn >= 6)
                other = ahead[chip, port]
                if other < 0 or (port != now and choice >= 0):
                    continue
                if port == now or price[link[chip, port]] + cost[other] < cost[chip]:
                    for lane in range(0, codes, 8):
                        code = port + ((first_vc + lane) & (codes - 1))
                        if floor < rank[chip, code] < held[other]:
                            if port == now:  # a change of VC is free, and makes room
                                tree[chip], held[chip] = code, rank[chip, code]
                            else:
                                choice = int(code)
                            break
            if choice < 0:
                continue
            port, weight = choice & 7, size[chip]
            was, will, olds, news = parent[chip], ahead[chip, port], 0, 0
            saved, spent, factor = price[used[chip]], price[link[chip, port]], rise[weight]
            while was != will:  # both ways ascend, so the lower steps on until they meet
                if held[was] < held[will]:
                    old[olds], olds, saved = was, olds + 1, saved + price[used[was]]
                    was = parent[was]
                else:
                    new[news], news, spent = will, news + 1, spent + price[used[will]]
                    will = parent[will]
            if shares_counters:  # one that is on both ways does not change
                for a in range(olds):
                    for b in range(news):
                        if used[old[a]] == used[new[b]]:
                            saved, spent = saved - price[used[old[a]]], spent - price[used[old[a]]]
                            break
            if spent * factor >= saved:
                continue
            for a in range(olds + 1):
                at = old[a] if a < olds else chip
                size[at] -= weight
                load[used[at]] -= weight
                price[used[at]] /= factor
            tree[chip], held[chip], used[chip] = choice, rank[chip, choice], link[chip, port]
            parent[chip] = ahead[chip, port]
            for b in range(news + 1):
                at = new[b] if b < news else chip
                size[at] += weight
                load[used[at]] += weight
                price[used[at]] *= factor
            cost[chip] = price[used[chip]] + cost[parent[chip]]
