// ONNX Runtime's GroupQueryAttention, which keeps the keys and values of earlier calls in a cache.
#include "exec/onnx/attention.h"
#include "exec/onnx/families.h"
#include "exec/onnx/rotary.h"
#include "exec/ops/indexing.h"

namespace opscope::exec::onnx {
namespace {

/// Takes the last position of each sequence, the longest length, the new tokens and, optionally, how many of these
/// are no padding. Gives two vectors: the tokens of each sequence before this call, and after it.
void count_tokens(Call& call) {
    const std::int64_t batch = call.in(2).dim(0);
    const std::int64_t added = call.in(2).dim(2);
    const std::int64_t longest = call.in(1).integer();
    if (call.in(0).size() != batch) {
        fail("seqlens_k has {} numbers for a batch of {}", call.in(0).size(), batch);
    }
    auto* before = call.out(0, DType::Int64, {batch}).data<std::int64_t>();
    auto* after = call.out(1, DType::Int64, {batch}).data<std::int64_t>();
    // Only the first prompt may be padded without saying so.
    const bool is_first_prompt = added == longest && !call.has(3);
    for (std::int64_t row = 0; row < batch; ++row) {
        const std::int64_t valid = call.has(3) ? call.in(3).integer(row) : added;
        after[row] = call.in(0).integer(row) + 1;
        before[row] = is_first_prompt ? 0 : after[row] - valid;
        if (valid < 0 || valid > added || before[row] < 0 || after[row] < 0 || after[row] > longest) {
            fail("seqlens_k[{}] is {}, which does not suit {} new tokens and a total_sequence_length of {}", row,
                 after[row] - 1, valid, longest);
        }
    }
}

/// Takes the new keys or values, the optional past, the two results of count_tokens, the longest length and the
/// queries. The past may be a longer buffer, whose length the present keeps.
void extend_cache(Call& call) {
    const Tensor& added = call.in(0);
    const std::int64_t capacity = call.has(1) ? call.in(1).dim(2) : 0;
    const std::int64_t length = std::max(call.in(4).integer(), capacity);
    // A layer that shares the cache of another adds nothing to it.
    const bool adds_nothing = added.dim(2) == 0;
    const Tensor& queries = call.in(5);
    require_shape(added, {queries.dim(0), -1, adds_nothing ? 0 : queries.dim(2), -1}, "the heads of keys and values");
    if (call.has(1)) {
        require_shape(call.in(1), {added.dim(0), added.dim(1), -1, added.dim(3)}, "the past keys and values");
    }
    const Tensor& present = call.out(0, added.dtype(), {added.dim(0), added.dim(1), length, added.dim(3)});
    for (std::int64_t row = 0; row < added.dim(0); ++row) {
        const std::int64_t kept = call.in(adds_nothing ? 3 : 2).integer(row);
        if (kept > capacity) {
            fail("seqlens_k[{}] needs {} past tokens, and the past holds {}", row, kept, capacity);
        }
        const std::int64_t written = std::min(added.dim(2), length - kept);
        const Tensor target = present.at(row);
        if (kept > 0) {
            call.assign(target.sliced(1, 0, kept), call.in(1).at(row).sliced(1, 0, kept));
        }
        call.assign(target.sliced(1, kept, written), added.at(row).sliced(1, 0, written));
        call.clear(target.sliced(1, kept + written, length - kept - written));
    }
}

class GroupQueryAttention {
public:
    explicit GroupQueryAttention(const Lowering& n) : n_(n), b_(n.b) {}

    Slots lower() {
        refuse_special_caches();
        split_inputs();
        const Kernel counting{
            "count_tokens", Affinity::Metadata, {Use::Host, Use::Host, Use::Shape, Use::Host}, count_tokens};
        const Slots counts = b_.emit(counting, {n_.in(kLastPositions), n_.in(kLongest), queries_, n_.optional(kValid)},
                                     {DType::Int64, DType::Int64});
        before_ = counts[0];
        after_ = counts[1];
        positions_ = map(b_, ScalarOp::Add, {expand_dims(b_, before_, {1}), positions_along(b_, queries_, 2)});
        if (n_.optional(kQueryNorm)) {
            queries_ = normalized(queries_, kQueryNorm, "q_norm_epsilon");
            keys_ = normalized(keys_, kKeyNorm, "k_norm_epsilon");
        }
        if (n_.attributes.flag("do_rotary")) {
            rotate();
        }
        const Slot present_keys = cached(keys_, kPastKeys);
        const Slot present_values = cached(values_, kPastValues);
        const Slot scores = attention_scores(n_, queries_, in_use(present_keys, 2));
        const Slot biased = with_bias(soft_capped(n_, scores));
        const Slot weights = to_weights(masked(biased, -kInfinity));
        const Slot mixed = attend(b_, weights, in_use(present_values, 2));
        const Slot shown = n_.attributes.integer("qk_output", 0) == 2 ? weights : masked(biased, 0);
        const DType dtype = b_.dtype(n_.in(0));
        return {cast(b_, merge_heads(b_, mixed, n_.in(0)), dtype), present_keys, present_values,
                cast(b_, shown, dtype)};
    }

private:
    enum Input : std::uint8_t {
        kPastKeys = 3,
        kPastValues,
        kLastPositions,
        kLongest,
        kCosines,
        kSines,
        kPositions,
        kBias,
        kSinks,
        kKeyScale,
        kValueScale,
        kQueryNorm,
        kKeyNorm,
        kValid,
    };

    void refuse_special_caches() const {
        if (n_.optional(kKeyScale) || n_.optional(kValueScale)) {
            fail("there is no kernel for a quantised cache");
        }
        if (n_.attributes.flag("sliding_window_cache")) {
            fail("there is no kernel for sliding_window_cache");
        }
    }

    /// Without inputs of their own, the keys and the values follow the queries in the first.
    void split_inputs() {
        const std::int64_t query_heads = n_.attributes.at("num_heads").as_integer();
        const std::int64_t key_heads = n_.attributes.at("kv_num_heads").as_integer();
        Slots parts;
        if (n_.optional(1)) {
            parts = {split_heads(b_, n_.in(0), query_heads), split_heads(b_, n_.in(1), key_heads),
                     split_heads(b_, n_.in(2), key_heads)};
        } else {
            const Slot packed = split_heads(b_, n_.in(0), query_heads + 2 * key_heads);
            parts = split(b_, packed, b_.integer(1), b_.integers({query_heads, key_heads, key_heads}), 3);
        }
        queries_ = parts[0];
        keys_ = parts[1];
        values_ = parts[2];
    }

    Slot normalized(Slot heads, Input weight, std::string_view epsilon_name) const {
        const double epsilon = n_.attributes.real(epsilon_name, n_.attributes.real("qk_norm_epsilon", 1e-6));
        return layer_normalize(b_, heads, n_.in(weight), {}, -1, epsilon, false)[0];
    }

    void rotate() {
        const Slot positions = rotary_positions();
        const Rotation rotation{take(b_, n_.in(kCosines), positions, 0), take(b_, n_.in(kSines), positions, 0),
                                n_.attributes.flag("rotary_interleaved")};
        const Slot width = map(b_, {dimension(b_, n_.in(kCosines), 1)}, [](const Scalars& v) { return v[0] * 2; });
        queries_ = rotate_heads(b_, queries_, width, rotation);
        const std::vector<Index> of_keys{Index::slice(), Index::slice({}, dimension(b_, keys_, 2))};
        keys_ = rotate_heads(
            b_, keys_, width,
            {index(b_, rotation.cosines, of_keys), index(b_, rotation.sines, of_keys), rotation.interleaved});
    }

    Slot rotary_positions() const {
        if (n_.optional(kValid) && !n_.optional(kPositions)) {
            // Padding may reach past the end of the tables.
            return map(b_, {positions_, expand_dims(b_, after_, {1})},
                       [](const Scalars& v) { return select(v[0] < v[1], v[0], v[0].like(0)); });
        }
        if (!n_.optional(kPositions)) {
            return positions_;
        }
        if (n_.optional(kValid)) {
            return n_.in(kPositions);
        }
        // For the first prompt, the op is defined to count on from the first number that it is given.
        const Slot given = n_.in(kPositions);
        const Slot first = index(b_, ravel(b_, given), {Index::scalar(b_.integer(0))});
        const Slot is_first_prompt = map(b_, ScalarOp::Equal, {n_.in(kLongest), dimension(b_, queries_, 2)});
        return map(b_, {is_first_prompt, first, positions_, given},
                   [](const Scalars& v) { return select(v[0], v[1] + v[2], v[3]); });
    }

    Slot cached(Slot added, Input past) const {
        const DType dtype = b_.dtype(n_.in(0));
        const Slot earlier = n_.optional(past) ? cast(b_, n_.in(past), dtype) : Slot();
        const Uses uses{Use::Data, Use::Data, Use::Host, Use::Host, Use::Host, Use::Shape};
        const Kernel kernel{"extend_cache", Affinity::Anywhere, uses, extend_cache};
        return b_.emit(kernel, {cast(b_, added, dtype), earlier, before_, after_, n_.in(kLongest), queries_}, dtype);
    }

    /// The part of an axis of keys that the longest sequence fills.
    Slot in_use(Slot x, int axis) const {
        return view(b_, x, {n_.in(kLongest)}, [axis](Call& call) {
            return call.in(0).sliced(checked_axis(axis, call.in(0).rank()), 0, call.in(1).integer());
        });
    }

    Slot with_bias(Slot scores) const {
        return n_.optional(kBias) ? add_optional(b_, scores, in_use(n_.in(kBias), 3)) : scores;
    }

    /// Puts `hidden` where a query may not see the key.
    Slot masked(Slot scores, double hidden) const {
        const bool is_causal = n_.attributes.flag("causal", true);
        const std::int64_t window = n_.attributes.integer("local_window_size", -1);
        const Slots places{positions_along(b_, scores, 3), expand_dims(b_, positions_, {1, 3}),
                           expand_dims(b_, after_, {1, 2, 3})};
        const Slot visible = map(b_, places, [&](const Scalars& v) {
            Scalar allowed = v[0] < v[2];
            if (is_causal) {
                allowed = allowed & (v[0] <= v[1]);
            }
            if (window >= 0) {
                allowed = allowed & (v[1] - v[0] < static_cast<double>(window));
            }
            return allowed;
        });
        return map(b_, {visible, scores}, [hidden](const Scalars& v) { return select(v[0], v[1], v[1].like(hidden)); });
    }

    /// A sink is one more score for each query, which takes its share of the weight and has no value.
    Slot to_weights(Slot scores) const {
        const DType work = b_.dtype(scores);
        const Slot highest = fold(b_, ScalarOp::Max, scores, Integers{-1});
        if (!n_.optional(kSinks) && n_.attributes.integer("smooth_softmax", 0) != 1) {
            // Padding may see no key at all, and gives zeros.
            return map(b_, {softmax(b_, scores, Integers{-1}), highest},
                       [](const Scalars& v) { return select(equal(v[1], v[1].like(-kInfinity)), v[0].like(0), v[0]); });
        }
        const Slot sinks = n_.optional(kSinks) ? expand_dims(b_, n_.in(kSinks), {1, 2}) : b_.number(work, 0);
        const Slot column = broadcast_to(b_, cast(b_, sinks, work), shape_of(b_, highest));
        const Slot weights = softmax(b_, concatenate(b_, {scores, column}, b_.integer(3)), Integers{-1});
        return in_use(weights, 3);
    }

    const Lowering& n_;
    Builder& b_;
    Slot queries_;
    Slot keys_;
    Slot values_;
    Slot before_;     ///< for each sequence, its tokens before this call
    Slot after_;      ///< and with those of this call
    Slot positions_;  ///< of each query, as (batch, length)
};

}  // namespace

void add_group_query(Converters& all) {
    all.add("com.microsoft.GroupQueryAttention", [](const Lowering& n) { return GroupQueryAttention(n).lower(); });
}

}  // namespace opscope::exec::onnx
