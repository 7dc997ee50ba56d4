#include "formats/yaml/document.h"

#include <algorithm>
#include <array>
#include <sstream>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <fmt/core.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "base/error.h"
#include "base/text.h"

namespace opscope::yaml {
namespace {

[[noreturn]] void fail_at(const YAML::Mark& mark, const std::string& problem) {
    Item{.line = mark.line + 1, .column = mark.column + 1}.fail(problem);
}

/// Builds items from events, since yaml-cpp's own tree takes several times the time and memory.
class Builder : public YAML::EventHandler {
public:
    Builder(std::deque<Item>& items, UnpackBudget& budget) : items_(items), budget_(budget) {}

    void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
    void OnDocumentEnd() override {}

    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        open(Item::Kind::Null, mark, anchor);
        close();
    }

    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& value) override {
        open(tag == "?" ? Item::Kind::Plain : Item::Kind::Quoted, mark, anchor).scalar = value;
        open_.back().cost += std::ssize(value);
        close();
    }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto found = anchors_.find(anchor);
        if (found == anchors_.end()) {
            fail_at(mark, "an alias refers to the list or map that it lies in");
        }
        try {
            budget_.add(static_cast<std::size_t>(found->second.cost));
        } catch (const InputError& error) {
            fail_at(mark, error.what());
        }
        attach(found->second);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value /*style*/) override {
        open(Item::Kind::List, mark, anchor);
    }
    void OnSequenceEnd() override { close(); }

    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value /*style*/) override {
        open(Item::Kind::Map, mark, anchor);
    }

    void OnMapEnd() override {
        std::unordered_set<std::string_view> keys;
        for (const Item::Entry& entry : open_.back().item->entries()) {
            if (!keys.insert(entry.key.text()).second) {
                entry.key.fail("the key " + quoted(entry.key.scalar) + " appears twice");
            }
        }
        close();
    }

private:
    struct Open {
        Item* item;
        YAML::anchor_t anchor;
        std::int64_t cost = 512;  ///< about the bytes that a reader would spend on it, aliases expanded
    };

    Item& open(Item::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
        constexpr std::size_t kDeepest = 64;
        if (open_.size() >= kDeepest) {
            fail_at(mark, fmt::format("lists and maps nest more than {} deep", kDeepest));
        }
        open_.push_back({&items_.emplace_back(Item{kind, mark.line + 1, mark.column + 1}), anchor});
        return items_.back();
    }

    void close() {
        const Open closed = open_.back();
        open_.pop_back();
        if (closed.anchor != YAML::NullAnchor) {
            anchors_.insert_or_assign(closed.anchor, closed);
        }
        attach(closed);
    }

    void attach(const Open& child) {
        if (!open_.empty()) {
            open_.back().item->children.push_back(child.item);
            open_.back().cost += child.cost;
        }
    }

    std::deque<Item>& items_;
    UnpackBudget& budget_;
    std::vector<Open> open_;
    std::unordered_map<YAML::anchor_t, Open> anchors_;
};

/// A graph that is pasted from a Markdown page may bring its fence. The lines keep their numbers.
std::string without_fence(std::string_view text) {
    return trim(text).starts_with("```") ? replace_all("\n" + std::string(text), "\n```", "\n#").substr(1)
                                         : std::string(text);
}

std::string likely_cause(std::string_view text, const YAML::Exception& error) {
    const auto lines = split(text, '\n');
    for (std::size_t at = std::max(error.mark.line - 1, 0);
         at < lines.size() && std::cmp_less_equal(at, error.mark.line); ++at) {
        if (contains(lines[at].substr(0, lines[at].find_first_not_of(" \t")), "\t")) {
            return " (indent with spaces, not tabs)";
        }
        if (contains(lines[at], "\xc2\xa0")) {
            return fmt::format(" (line {} has a no-break space where a plain one belongs)", at + 1);
        }
    }
    return contains(error.msg, "flow") ? R"( (inside { } or [ ], a type such as "float32[?]" needs quotes))" : "";
}

/// Words that some YAML reader takes for a number, a boolean or null.
bool is_reserved(std::string_view text) {
    constexpr std::array<std::string_view, 7> kWords{"null", "true", "false", "yes", "no", "on", "off"};
    return std::ranges::count(kWords, to_lower(text)) > 0 || parse_real(text).has_value();
}

bool can_be_plain(std::string_view text) {
    const auto starts = [](unsigned char c) { return std::isalpha(c) != 0 || c == '_' || c == '$' || c == '/'; };
    const auto continues = [&](unsigned char c) {
        return starts(c) || std::isdigit(c) != 0 || c == '.' || c == '-' || c == ' ';
    };
    return !text.empty() && starts(text.front()) && text.back() != ' ' && std::ranges::all_of(text, continues) &&
           !is_reserved(text);
}

}  // namespace

void Item::fail(const std::string& problem) const {
    throw InputError(fmt::format("line {}, column {}: {}", line, column, problem));
}

const std::string& Item::text() const {
    if (!is_scalar()) {
        fail(is_null() ? "a value is missing here" : "expected text here, not a list or a map");
    }
    return scalar;
}

std::int64_t Item::integer() const {
    const auto value = parse_integer(text());
    if (!value) {
        fail("expected a whole number, found " + quoted(scalar));
    }
    return *value;
}

bool Item::flag() const {
    const std::string word = to_lower(text());
    if (word != "true" && word != "false") {
        fail("expected true or false, found " + quoted(scalar));
    }
    return word == "true";
}

std::vector<const Item*> Item::items() const {
    return is_list() || is_null() ? children : std::vector{this};
}

std::vector<Item::Entry> Item::entries() const {
    if (!is_map() && !is_null()) {
        fail("expected a map of `key: value` here");
    }
    std::vector<Entry> found;
    found.reserve(children.size() / 2);
    for (std::size_t at = 0; at + 1 < children.size(); at += 2) {
        found.push_back({*children[at], *children[at + 1]});
    }
    return found;
}

const Item* Item::find(std::string_view key) const {
    for (std::size_t at = 0; is_map() && at + 1 < children.size(); at += 2) {
        if (children[at]->scalar == key) {
            return children[at + 1];
        }
    }
    return nullptr;
}

const Item& Item::at(std::string_view key) const {
    const Item* found = find(key);
    if (found == nullptr) {
        fail("the key " + quoted(key) + " is missing");
    }
    return *found;
}

std::string Item::text_of(std::string_view key) const {
    const Item* found = find(key);
    return found != nullptr ? found->text() : std::string();
}

std::vector<const Item*> Item::items_of(std::string_view key) const {
    const Item* found = find(key);
    return found != nullptr ? found->items() : std::vector<const Item*>();
}

std::vector<Item::Entry> Item::entries_of(std::string_view key) const {
    const Item* found = find(key);
    return found != nullptr ? found->entries() : std::vector<Entry>();
}

void Item::allow_keys(const std::vector<std::string_view>& keys) const {
    for (const Entry& entry : entries()) {
        if (std::ranges::count(keys, entry.key.scalar) == 0) {
            const std::string hint = suggestion(entry.key.scalar, keys);
            entry.key.fail("unknown key " + quoted(entry.key.scalar) +
                           (hint.empty() ? "; the keys here are " + join(keys, ", ") : hint));
        }
    }
}

Document::Document(std::string_view text, UnpackBudget& budget) {
    std::istringstream stream(without_fence(text));
    Builder builder(items_, budget);
    try {
        YAML::Parser(stream).HandleNextDocument(builder);
    } catch (const YAML::DeepRecursion& error) {
        fail_at(error.mark, "lists and maps nest too deeply");
    } catch (const YAML::Exception& error) {
        fail_at(error.mark, "not valid YAML: " + printable(error.msg) + likely_cause(text, error));
    }
    if (items_.empty()) {
        items_.push_back({.line = 1, .column = 1});
    }
}

std::string scalar(std::string_view text) {
    if (can_be_plain(text)) {
        return std::string(text);
    }
    std::string written = "\"";
    while (!text.empty()) {
        const std::size_t length = std::max<std::size_t>(utf8_length(text), 1);
        // A stray byte is written as the Latin-1 character of that number.
        char32_t code = static_cast<unsigned char>(text[0]) & (length == 1 ? 0xFFU : 0x7FU >> length);
        for (std::size_t at = 1; at < length; ++at) {
            code = code << 6U | (static_cast<unsigned char>(text[at]) & 0x3FU);
        }
        std::string character;
        append_utf8(character, code);
        if (code == '"' || code == '\\') {
            written += "\\" + character;
        } else if (printable(character) != character || code == 0xFEFF) {
            written += fmt::format("\\u{:04x}", static_cast<unsigned>(code));
        } else {
            written += character;
        }
        text.remove_prefix(length);
    }
    return written + "\"";
}

std::string text_key(std::string_view key, const std::string& value) {
    return value.empty() ? "" : ", " + std::string(key) + ": " + scalar(value);
}

}  // namespace opscope::yaml
