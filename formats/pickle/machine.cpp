// The pickle stack machine. The opcodes are those that Python's `pickletools` documents.
#include <algorithm>
#include <array>
#include <bit>
#include <unordered_map>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "formats/pickle/escapes.h"
#include "formats/pickle/joblib.h"
#include "formats/pickle/pickle.h"

namespace opscope::pickle {
namespace {

// clang-format off
enum Opcode : unsigned char {
    kMark = '(', kStop = '.', kPop = '0', kPopMark = '1', kDup = '2', kFloat = 'F', kInt = 'I', kBinInt = 'J',
    kBinInt1 = 'K', kLong = 'L', kBinInt2 = 'M', kNoneValue = 'N', kPersId = 'P', kBinPersId = 'Q', kReduce = 'R',
    kString = 'S', kBinString = 'T', kShortBinString = 'U', kUnicode = 'V', kBinUnicode = 'X', kAppend = 'a',
    kBuild = 'b', kGlobal = 'c', kDict = 'd', kEmptyDict = '}', kAppends = 'e', kGet = 'g', kBinGet = 'h',
    kInst = 'i', kLongBinGet = 'j', kList = 'l', kEmptyList = ']', kObj = 'o', kPut = 'p', kBinPut = 'q',
    kLongBinPut = 'r', kSetItem = 's', kTuple = 't', kEmptyTuple = ')', kSetItems = 'u', kBinFloat = 'G',
    kBinBytes = 'B', kShortBinBytes = 'C',
    kProto = 0x80, kNewObj, kExt1, kExt2, kExt4, kTuple1, kTuple2, kTuple3, kNewTrue, kNewFalse, kLong1, kLong4,
    kShortBinUnicode, kBinUnicode8, kBinBytes8, kEmptySet, kAddItems, kFrozenSet, kNewObjEx, kStackGlobal,
    kMemoize, kFrame, kByteArray8, kNextBuffer, kReadonlyBuffer,
};
// clang-format on

class Machine {
public:
    Machine(Arena& arena, const ArrayLoader& load_array, std::size_t start)
        : arena_(arena), load_array_(load_array), bytes_(arena.source()), at_(start), is_nested_(start > 0) {}

    /// Returns false after STOP.
    bool step();
    Ref result() { return top(); }
    std::size_t offset() const { return at_; }
    std::size_t opcode_offset() const { return opcode_at_; }

private:
    bool push_atom(unsigned char opcode);
    bool build_container(unsigned char opcode);
    bool build_instance(unsigned char opcode);
    bool move_around(unsigned char opcode);

    std::string_view take(std::uint64_t count) {
        if (count > bytes_.size() - at_) {
            throw InputError("the pickle is cut short");
        }
        at_ += count;
        return {bytes_.data() + at_ - count, count};
    }

    template <class Number>
    Number take() {
        Number number;
        take(sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
        return number;
    }

    /// Python 2 on Windows wrote protocol 0 with CRLF when the file was opened as text.
    std::string_view take_line() {
        const std::string_view line = take(std::min(bytes_.find('\n', at_), bytes_.size()) - at_ + 1);
        if (!saw_line_) {
            crlf_ = line.ends_with("\r\n");
        }
        saw_line_ = true;
        return line.substr(0, line.size() - (crlf_ && line.ends_with("\r\n") ? 2 : 1));
    }

    std::size_t floor() const { return marks_.empty() ? 0 : marks_.back(); }

    /// Where the top `count` objects begin.
    std::size_t last(std::size_t count) const {
        if (stack_.size() < floor() + count) {
            throw InputError("the pickle is damaged: an opcode finds too few objects");
        }
        return stack_.size() - count;
    }

    Ref top() const { return stack_[last(1)]; }

    Ref pop() {
        const Ref ref = top();
        stack_.pop_back();
        return ref;
    }

    std::size_t pop_mark() {
        if (marks_.empty()) {
            throw InputError("the pickle is damaged: an opcode finds no mark");
        }
        const std::size_t mark = marks_.back();
        marks_.pop_back();
        return mark;
    }

    Ref collect(Kind kind, std::size_t from) {
        const Ref ref = arena_.add_container(kind, std::span(stack_).subspan(from));
        stack_.resize(from);
        return ref;
    }

    void push(Ref ref) { stack_.push_back(ref); }
    void push_integer(std::int64_t value);
    void push_decimal(std::string_view text);
    void push_long(std::string_view bytes);
    Ref global(Ref module, Ref name) { return arena_.add_container(Kind::Global, std::array{module, name}); }
    Ref take_global();
    void push_call(Ref callable, Ref arguments);
    void push_persistent(Ref id);
    void take_joblib_elements();
    void extend(Kind kind, std::size_t from);
    void remember(std::uint64_t index);
    void recall(std::uint64_t index);
    std::uint64_t take_index() { return static_cast<std::uint64_t>(parse_integer(take_line()).value_or(-1)); }

    Arena& arena_;
    const ArrayLoader& load_array_;
    std::string_view bytes_;
    std::size_t at_;
    bool is_nested_;
    std::size_t opcode_at_ = 0;
    bool saw_line_ = false;
    bool crlf_ = false;
    std::vector<Ref> stack_;
    std::vector<std::size_t> marks_;
    std::vector<Ref> memo_;
    std::unordered_map<std::uint64_t, Ref> far_memo_;
    std::unordered_map<std::string_view, Ref> persistent_;
    std::array<Ref, 4096> small_integers_{};
    Ref false_ = arena_.add_number(Kind::Bool, 0);
    Ref true_ = arena_.add_number(Kind::Bool, 1);
    Ref empty_tuple_ = arena_.add_container(Kind::Tuple, {});
};

void Machine::push_integer(std::int64_t value) {
    if (value < 0 || value >= std::ssize(small_integers_)) {
        return push(arena_.add_number(Kind::Integer, value));
    }
    Ref& shared = small_integers_[static_cast<std::size_t>(value)];
    if (shared == Arena::kNoneRef) {
        shared = arena_.add_number(Kind::Integer, value);
    }
    push(shared);
}

void Machine::push_decimal(std::string_view text) {
    if (text == "00" || text == "01") {
        return push(text == "01" ? true_ : false_);
    }
    text.remove_suffix(text.ends_with('L') ? 1 : 0);
    if (const auto value = parse_integer(text)) {
        return push_integer(*value);
    }
    if (text.empty() || text.find_first_not_of("-0123456789") != std::string_view::npos) {
        throw InputError(quoted(text) + " is not an integer");
    }
    push(arena_.add_number(Kind::Opaque, 0));
}

void Machine::push_long(std::string_view bytes) {
    if (bytes.size() > 8) {
        return push(arena_.add_number(Kind::Opaque, 0));
    }
    std::int64_t value = !bytes.empty() && (bytes.back() & 0x80) != 0 ? -1 : 0;
    std::ranges::copy(bytes, reinterpret_cast<char*>(&value));
    push_integer(value);
}

Ref Machine::take_global() {
    const Ref module = arena_.add_view(Kind::Text, take_line());
    return global(module, arena_.add_view(Kind::Text, take_line()));
}

void Machine::push_call(Ref callable, Ref arguments) {
    const auto name = arena_.kind(callable) == Kind::Global ? arena_.text(arena_.items(callable)[1]) : "";
    const auto given = arena_.items(arguments);
    const bool on_instance = given.size() == 2 && arena_.kind(given[0]) == Kind::Instance;
    if (on_instance && (name == "_class_setstate" || name == "_rehydrate_skeleton_class")) {
        arena_.set_item(given[0], kState, given[1]);  // how cloudpickle fills a class that it stored by value
        return push(given[0]);
    }
    if (given.size() == 3 && name == "_reconstructor") {
        // Protocols 0 and 1 spell "a new object of this class" this way; the third argument is its base's contents.
        const auto [type, contents] = std::pair(given[0], given[2]);
        callable = type;
        arguments = contents == Arena::kNoneRef ? empty_tuple_ : arena_.add_container(Kind::Tuple, {&contents, 1});
    }
    push(arena_.add_container(Kind::Instance, std::array<Ref, kFieldCount>{callable, arguments}));
}

void Machine::push_persistent(Ref id) {
    push(arena_.add_number(Kind::Opaque, id));
    if (load_array_) {
        // An array that is used twice has one id, and should be unpacked once.
        const auto [known, is_new] = persistent_.try_emplace(Object(arena_, id).text(), top());
        if (is_new) {
            arena_.attach_array(top(), load_array_(known->first));
        }
        stack_.back() = known->second;
    }
}

void Machine::take_joblib_elements() {
    const Object description(arena_, top());
    const std::optional<JoblibLayout> layout = is_nested_ ? std::nullopt : joblib_layout(description);
    if (!layout) {
        return;
    }
    if (layout->is_pickled) {
        Machine nested(arena_, load_array_, at_);
        while (nested.step()) {
        }
        at_ = nested.offset();
        stack_.back() = nested.result();
        return;
    }
    if (layout->is_padded) {
        take(take<std::uint8_t>());
    }
    if (auto array = joblib_array(description, take(layout->bytes))) {
        arena_.attach_array(top(), std::move(*array));
    }
}

void Machine::extend(Kind kind, std::size_t from) {
    if (from <= floor() || (kind == Kind::Dict && (stack_.size() - from) % 2 != 0)) {
        throw InputError("the pickle is damaged: items have no container, or a key has no value");
    }
    Ref container = stack_[from - 1];
    if (arena_.kind(container) == Kind::Instance) {
        const Field field = kind == Kind::Dict ? kDictItems : kListItems;
        if (arena_.items(container)[field] == Arena::kNoneRef) {
            arena_.set_item(container, field, arena_.add_container(kind, {}));
        }
        container = arena_.items(container)[field];
    } else if (arena_.kind(container) != kind) {
        throw InputError("the pickle is damaged: items are added to the wrong kind of object");
    }
    arena_.append(container, std::span(stack_).subspan(from));
    stack_.resize(from);
}

void Machine::remember(std::uint64_t index) {
    // Python 2's cPickle counts from 1. An index far ahead must not cost memory in proportion.
    if (index == memo_.size()) {
        memo_.push_back(top());
    } else if (index <= memo_.size() + 1) {
        memo_.resize(std::max<std::size_t>(memo_.size(), index + 1));
        memo_[index] = top();
    } else {
        far_memo_[index] = top();
    }
}

void Machine::recall(std::uint64_t index) {
    if (index < memo_.size()) {
        return push(memo_[index]);
    }
    const auto found = far_memo_.find(index);
    if (found == far_memo_.end()) {
        throw InputError("the pickle is damaged: it refers to an object that it never stored");
    }
    push(found->second);
}

bool Machine::push_atom(unsigned char opcode) {
    switch (opcode) {
        case kNoneValue: push(Arena::kNoneRef); break;
        case kNewTrue: push(true_); break;
        case kNewFalse: push(false_); break;
        case kInt:
        case kLong: push_decimal(take_line()); break;
        case kBinInt: push_integer(take<std::int32_t>()); break;
        case kBinInt1: push_integer(take<std::uint8_t>()); break;
        case kBinInt2: push_integer(take<std::uint16_t>()); break;
        case kLong1: push_long(take(take<std::uint8_t>())); break;
        case kLong4: push_long(take(take<std::uint32_t>())); break;
        case kFloat: {
            const std::string_view text = take_line();
            const auto value = parse_real(text);
            if (!value) {
                throw InputError(quoted(text) + " is not a number");
            }
            push(arena_.add_real(*value));
            break;
        }
        case kBinFloat: push(arena_.add_real(std::bit_cast<double>(__builtin_bswap64(take<std::uint64_t>())))); break;
        case kString: push(arena_.add_copy(Kind::Bytes, unescape_repr(take_line()))); break;
        case kUnicode: push(arena_.add_copy(Kind::Text, unescape_unicode(take_line()))); break;
        case kShortBinString:
        case kShortBinBytes: push(arena_.add_view(Kind::Bytes, take(take<std::uint8_t>()))); break;
        case kBinString:
        case kBinBytes: push(arena_.add_view(Kind::Bytes, take(take<std::uint32_t>()))); break;
        case kBinBytes8:
        case kByteArray8: push(arena_.add_view(Kind::Bytes, take(take<std::uint64_t>()))); break;
        case kShortBinUnicode: push(arena_.add_view(Kind::Text, take(take<std::uint8_t>()))); break;
        case kBinUnicode: push(arena_.add_view(Kind::Text, take(take<std::uint32_t>()))); break;
        case kBinUnicode8: push(arena_.add_view(Kind::Text, take(take<std::uint64_t>()))); break;
        case kPersId: push_persistent(arena_.add_view(Kind::Text, take_line())); break;
        case kBinPersId: push_persistent(pop()); break;
        case kExt1:
        case kExt2:
        case kExt4: push(arena_.add_view(Kind::Opaque, take(1U << (opcode - kExt1)))); break;
        case kNextBuffer:
            throw InputError("its arrays were saved out of band (buffer_callback); pickle it without that");
        default: return false;
    }
    return true;
}

bool Machine::build_container(unsigned char opcode) {
    switch (opcode) {
        case kEmptyTuple: push(empty_tuple_); break;
        case kEmptyList: push(arena_.add_container(Kind::List, {})); break;
        case kEmptyDict: push(arena_.add_container(Kind::Dict, {})); break;
        case kEmptySet: push(arena_.add_container(Kind::Set, {})); break;
        case kTuple1:
        case kTuple2:
        case kTuple3: push(collect(Kind::Tuple, last(opcode - kTuple1 + 1U))); break;
        case kTuple: push(collect(Kind::Tuple, pop_mark())); break;
        case kList: push(collect(Kind::List, pop_mark())); break;
        case kDict: push(collect(Kind::Dict, pop_mark())); break;
        case kFrozenSet: push(collect(Kind::Set, pop_mark())); break;
        case kAppend: extend(Kind::List, last(1)); break;
        case kAppends: extend(Kind::List, pop_mark()); break;
        case kSetItem: extend(Kind::Dict, last(2)); break;
        case kSetItems: extend(Kind::Dict, pop_mark()); break;
        case kAddItems: extend(Kind::Set, pop_mark()); break;
        default: return false;
    }
    return true;
}

bool Machine::build_instance(unsigned char opcode) {
    switch (opcode) {
        case kGlobal: push(take_global()); break;
        case kStackGlobal: {
            const Ref name = pop();
            const Ref module = pop();
            if (arena_.kind(name) != Kind::Text || arena_.kind(module) != Kind::Text) {
                throw InputError("the pickle is damaged: the name of a class is not text");
            }
            push(global(module, name));
            break;
        }
        case kNewObjEx: pop(); [[fallthrough]];
        case kNewObj:
        case kReduce: {
            const Ref arguments = pop();
            push_call(pop(), arguments);
            break;
        }
        case kInst: {
            const Ref type = take_global();
            push_call(type, collect(Kind::Tuple, pop_mark()));
            break;
        }
        case kObj: {
            const Ref arguments = collect(Kind::Tuple, std::min(pop_mark() + 1, stack_.size()));
            push_call(pop(), arguments);
            break;
        }
        case kBuild: {
            const Ref state = pop();
            if (arena_.kind(top()) == Kind::Instance) {
                arena_.set_item(top(), kState, state);
                take_joblib_elements();
            }
            break;
        }
        default: return false;
    }
    return true;
}

bool Machine::move_around(unsigned char opcode) {
    switch (opcode) {
        case kMemoize: remember(memo_.size()); break;
        case kBinPut: remember(take<std::uint8_t>()); break;
        case kLongBinPut: remember(take<std::uint32_t>()); break;
        case kPut: remember(take_index()); break;
        case kBinGet: recall(take<std::uint8_t>()); break;
        case kLongBinGet: recall(take<std::uint32_t>()); break;
        case kGet: recall(take_index()); break;
        case kMark: marks_.push_back(stack_.size()); break;
        case kPopMark: stack_.resize(pop_mark()); break;
        case kPop: stack_.resize(stack_.size() > floor() ? stack_.size() - 1 : pop_mark()); break;
        case kDup: push(top()); break;
        case kFrame: take(8); break;
        case kReadonlyBuffer: break;
        case kProto:
            if (const int protocol = take<std::uint8_t>(); protocol > 5) {
                throw InputError(fmt::format("pickle protocol {} is newer than the 5 that opscope reads", protocol));
            }
            break;
        default: return false;
    }
    return true;
}

bool Machine::step() {
    opcode_at_ = at_;
    const auto opcode = take<unsigned char>();
    if (move_around(opcode) || push_atom(opcode) || build_container(opcode) || build_instance(opcode)) {
        return true;
    }
    if (opcode != kStop) {
        throw InputError(fmt::format("the pickle is damaged: {:#04x} is no opcode", opcode));
    }
    return false;
}

}  // namespace

Pickle parse(Bytes bytes, const Progress& progress, const ArrayLoader& load_array) {
    Pickle pickle{Arena(std::move(bytes))};
    Machine machine(pickle.arena, load_array, 0);
    const auto size = static_cast<double>(pickle.arena.source().size());
    try {
        for (std::uint32_t count = 1; machine.step(); ++count) {
            if (count % (1U << 20U) == 0) {
                progress.report("Reading", static_cast<double>(machine.offset()) / size);
            }
        }
        pickle.root = machine.result();
    } catch (const InputError& error) {
        throw InputError(fmt::format("byte {}: {}", machine.opcode_offset(), error.what()));
    }
    pickle.end = machine.offset();
    return pickle;
}

bool looks_like_pickle(std::string_view bytes) {
    if (bytes.starts_with('\x80')) {
        return bytes.size() > 1 && bytes[1] >= 2 && bytes[1] < 16;
    }
    for (const char* start : {"]q", "}q", "(lp", "(dp", "(l", "(d"}) {
        if (bytes.starts_with(start)) {
            return true;
        }
    }
    // What is left begins with marks and a class: its module and its name, a line each.
    const std::string_view head = bytes.substr(0, 400);
    const auto lines = split(head.substr(std::min(head.find_first_not_of('('), head.size())), '\n');
    const auto is_name = [](std::string_view line) {
        const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '\r'; };
        return !line.empty() && std::ranges::all_of(line, allowed);
    };
    return lines.size() > 2 && (lines[0].starts_with('c') || lines[0].starts_with('i')) && is_name(lines[0]) &&
           is_name(lines[1]);
}

}  // namespace opscope::pickle
