#include "reports/details_writer.h"

#include "base/text.h"
#include "diagram/diagram.h"
#include "graph/statistical_model.h"

namespace opscope::details {

DetailText plain(std::string_view text) {
    constexpr std::size_t kLongestText = 2000;
    return {printable(shorten(text, kLongestText))};
}

DetailText faint(std::string_view text) {
    return {plain(text).text, Tone::Faint};
}

std::string first_elements(const Array& array) {
    return array.preview(is_float(array.dtype()) ? 12 : 48);
}

bool is_setting(const Array& array) {
    constexpr std::int64_t kLongestShape = 8;
    const bool may_be_shape = array.dtype() == DType::Int64 && array.shape().size() == 1;
    return array.size() <= (may_be_shape ? kLongestShape : 1);
}

std::string Writer::label(ElementId id, std::size_t most) const {
    // A constant with no name goes by its first elements.
    const Value* constant = hierarchy.elements[id].kind == ElementKind::Constant ? hierarchy.value_of(id) : nullptr;
    const bool shows_elements = constant != nullptr && constant->name.empty() && constant->data;
    if (contents == Contents::Hidden && shows_elements && !is_setting(*constant->data)) {
        return "constant";
    }
    return element_label(hierarchy, id, most);
}

DetailText Writer::link(ElementId id) const {
    constexpr std::size_t kLongestLink = 72;
    return {.text = label(id, kLongestLink), .element = id};
}

DetailText Writer::type_of(const Value& value) const {
    Type type = value.type;
    if (value.kind == ValueKind::Shared && value.data) {  // whose type leaves open the sizes that it has
        type.shape = value.data->type().shape;
    }
    const StatisticalModel* statistical = subject.model().statistical.get();
    const bool is_float64_model = statistical != nullptr && statistical->float_type == DType::Float64;
    const Tone tone = subject.stands_out(value) && !is_float64_model ? Tone::Float64 : Tone::Plain;
    return {.text = plain(to_string(type)).text, .tone = tone, .is_type = true};
}

void Writer::row(std::vector<DetailText> name, std::vector<DetailText> value) {
    const auto is_empty = [](const DetailText& piece) { return piece.text.empty(); };
    std::erase_if(name, is_empty);
    std::erase_if(value, is_empty);
    rows_.push_back({std::move(name), std::move(value)});
}

void Writer::fact(std::string_view name, std::string_view text) {
    if (!text.empty()) {
        row({faint(name)}, {plain(text)});
    }
}

void Writer::manual_page(const std::optional<ManualPage>& page) {
    if (page) {
        row({faint("manual")}, {{.text = page->title, .url = page->url}});
    }
}

void Writer::count_left_out(std::size_t count) {
    if (count > kMostRows) {
        row({faint("and " + format_count(static_cast<std::int64_t>(count - kMostRows)) + " more")});
    }
}

void Writer::section(std::string_view heading) {
    if (!rows_.empty()) {
        details.sections.push_back({std::string(heading), std::exchange(rows_, {})});
    }
}

}  // namespace opscope::details
