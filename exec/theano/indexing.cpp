#include "exec/ops/indexing.h"

#include "base/text.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/shape.h"
#include "exec/ops/sort.h"
#include "exec/theano/converters.h"

namespace opscope::exec {
namespace {

Slots rows_of(Builder& b, Slot matrix, std::size_t count) {
    Slots rows;
    while (rows.size() < count) {
        rows.push_back(index(b, matrix, {Index::scalar(b.integer(std::ssize(rows)))}));
    }
    return rows;
}

/// Reads a node's index inputs, from one position on.
class IndexReader {
public:
    IndexReader(const Lowering& node, std::size_t first) : n_(node), next_(first) {}

    std::vector<Index> read() {
        const Attribute* list = n_.attributes.find("idx_list");
        // The ops for one vector of indices carry a constant list in some versions.
        if (list != nullptr && !contains(n_.node.op, "Subtensor1")) {
            for (const Attribute& entry : list->as_list()) {
                entry.as_text() == "?" ? add_input() : add_written(entry.as_text());
            }
        }
        while (next_ < n_.inputs.size()) {
            add_input();
        }
        return indices_;
    }

private:
    void add_written(std::string_view text) {
        Slots bounds;
        for (const std::string_view word : opscope::split(text, ':')) {
            const auto number = parse_integer(word);
            if (bounds.size() == 3 || (!number && word != "?" && !word.empty())) {
                fail("{} is not an index", quoted(text));
            }
            if (word == "?") {
                bounds.push_back(n_.optional(next_++));
            } else {
                bounds.push_back(number ? n_.b.integer(*number) : Slot());
            }
        }
        if (!contains(text, ":")) {
            return indices_.push_back(Index::scalar(bounds.empty() ? Slot() : bounds[0]));
        }
        bounds.resize(3);
        indices_.push_back({Index::Kind::Slice, bounds});
    }

    void add_input() {
        const std::size_t position = next_++;
        const Slot value = nth(n_.inputs, position);
        if (!value) {
            indices_.push_back(Index::new_axis());
        } else if (const Slots& bounds = n_.b.program()[value].parts; !bounds.empty()) {
            indices_.push_back({Index::Kind::Slice, part(bounds, 0, 3)});
        } else if (n_.b.dtype(value) == DType::Bool && n_.rank(position) > 0) {
            add_mask(value, n_.rank(position));
        } else {
            indices_.push_back(n_.rank(position) == 0 ? Index::scalar(value) : Index::array(value));
        }
    }

    void add_mask(Slot mask, int rank) {
        const std::int64_t first =
            std::ssize(indices_) - std::ranges::count(indices_, Index::Kind::NewAxis, &Index::kind);
        Slots fits;
        for (int axis = 0; axis < rank; ++axis) {
            fits.push_back(
                map(n_.b, ScalarOp::Equal, {dimension(n_.b, mask, axis), dimension(n_.b, n_.in(0), first + axis)}));
        }
        const Slot checked = check(n_.b, mask, fits, "the mask does not have the shape of the axes that it indexes");
        for (const Slot row : rows_of(n_.b, nonzero(n_.b, checked), static_cast<std::size_t>(rank))) {
            indices_.push_back(Index::array(row));
        }
    }

    const Lowering& n_;
    std::size_t next_;
    std::vector<Index> indices_;
};

Slot convert_update(const Lowering& n) {
    const std::vector<Index> indices = IndexReader(n, 2).read();
    if (n.attributes.flag("set_instead_of_inc")) {
        return update(n.b, n.in(0), indices, n.in(1), ScalarOp::Assign);
    }
    if (n.attributes.flag("ignore_duplicates")) {
        const Slot sums = map(n.b, ScalarOp::Add, {index(n.b, n.in(0), indices), n.in(1)});
        return update(n.b, n.in(0), indices, sums, ScalarOp::Assign);
    }
    return update(n.b, n.in(0), indices, n.in(1), ScalarOp::Add);
}

/// Theano gives one matrix, and its successors a vector for each axis.
Slots convert_nonzero(const Lowering& n) {
    const Slot matrix = nonzero(n.b, n.in(0));
    return n.output_type().rank() == 2 ? Slots{matrix} : rows_of(n.b, matrix, n.node.outputs.size());
}

Slot convert_permute_rows(const Lowering& n) {
    const Slot last = n.b.integer(-1);
    const bool inverse =
        n.optional(2) ? nth(n.b.constant_integers(n.in(2), "direction"), 0) != 0 : n.attributes.flag("inverse");
    const Slot x = broadcast_to(n.b, n.in(0), shape_of(n.b, n.in(1)), true);
    const Slot order = broadcast_to(n.b, inverse ? argsort(n.b, n.in(1), last) : n.in(1), shape_of(n.b, x));
    return index(n.b, x, along_axis(n.b, order, -1, std::max(n.rank(0), n.rank(1))));
}

/// What NumPy's `mode` makes of an index outside [0, size).
Slot bounded(const Lowering& n, Slot indices, Slot size) {
    const std::string mode = n.attributes.text("mode", "raise");
    const Slot inside = map(n.b, {indices, size}, [&](const Scalars& v) {
        return mode == "wrap" ? compute(ScalarOp::Mod, v) : larger(smaller(v[0], v[1] - 1), v[1].like(0));
    });
    return mode == "raise"
               ? check(n.b, inside, {map(n.b, ScalarOp::Equal, {inside, indices})}, "an index is out of range")
               : inside;
}

Slot convert_choose(const Lowering& n) {
    const Slot choices = n.in(1);
    const int rank = n.rank(1);
    std::vector<Index> indices{Index::array(bounded(n, n.in(0), dimension(n.b, choices, 0)))};
    for (int axis = 1; axis < rank; ++axis) {
        Integers order(static_cast<std::size_t>(rank - axis), -1);
        order[0] = 0;
        indices.push_back(Index::array(dimshuffle(n.b, positions_along(n.b, choices, axis), order)));
    }
    return index(n.b, choices, indices);
}

/// The axes from the one that changes fastest to the slowest.
std::vector<std::size_t> fastest_first(const Lowering& n, std::size_t count) {
    std::vector<std::size_t> axes;
    for (std::size_t at = 0; at < count; ++at) {
        axes.push_back(n.attributes.text("order") == "F" ? at : count - 1 - at);
    }
    return axes;
}

Slots convert_unravel_index(const Lowering& n) {
    Slots results(n.node.outputs.size());
    const Slots sizes = rows_of(n.b, n.in(1), results.size());
    Slot rest = bounded(n, n.in(0), reduce(n.b, n.in(1), {.op = ScalarOp::Mul, .result = DType::Int64}));
    for (const std::size_t axis : fastest_first(n, results.size())) {
        results[axis] = map(n.b, ScalarOp::Mod, {rest, sizes[axis]});
        rest = map(n.b, ScalarOp::FloorDiv, {rest, sizes[axis]});
    }
    return results;
}

Slot convert_ravel_multi_index(const Lowering& n) {
    const std::size_t count = n.from(1).size();
    const Slots sizes = rows_of(n.b, n.in(count), count);
    const std::vector<std::size_t> axes = fastest_first(n, count);
    Slot total = n.b.integer(0);
    std::for_each(axes.rbegin(), axes.rend(), [&](std::size_t axis) {
        total = map(n.b, {total, sizes[axis], bounded(n, n.in(axis), sizes[axis])},
                    [](const Scalars& v) { return v[0] * v[1] + v[2]; });
    });
    return total;
}

}  // namespace

void add_indexing_converters(Converters& all) {
    all.add("Subtensor AdvancedSubtensor AdvancedSubtensor1 AdvancedBooleanSubtensor",
            [](const Lowering& n) { return index(n.b, n.in(0), IndexReader(n, 1).read()); });
    all.add("IncSubtensor AdvancedIncSubtensor AdvancedIncSubtensor1 AdvancedBooleanIncSubtensor", convert_update);
    all.add("MakeSlice", [](const Lowering& n) { return n.b.bundle({n.optional(0), n.optional(1), n.optional(2)}); });
    all.add("Nonzero", convert_nonzero);
    all.add("PermuteRowElements", convert_permute_rows);
    all.add("Choose", convert_choose);
    all.add("UnravelIndex", convert_unravel_index);
    all.add("RavelMultiIndex", convert_ravel_multi_index);
}

}  // namespace opscope::exec
