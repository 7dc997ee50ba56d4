#include "diagram/theme.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

namespace opscope {
namespace {

constexpr Color kGrey{0xa9b1bc};
constexpr Color kBlue{0x4a9be8};
constexpr Color kTeal{0x2fb8a0};
constexpr Color kOrange{0xf29a38};
constexpr Color kYellow{0xe8cf3e};

}  // namespace

std::string Color::hex() const {
    return fmt::format("#{:06x}", rgb);
}

Color mix(Color from, Color to, double amount) {
    Color mixed;
    for (unsigned index = 0; index < 3; ++index) {
        const double level = std::lerp(from.channel(index), to.channel(index), amount);
        mixed.rgb = mixed.rgb << 8U | static_cast<std::uint32_t>(level + 1e-6);
    }
    return mixed;
}

const Theme& Theme::light() {
    static const Theme kTheme{false,      {0xffffff}, {0x1c2128}, {0x5b6572}, {0x6b7480},
                              {0x1478d4}, {0xd1302b}, {0x8a3fd6}, {0x0b66d6}};
    return kTheme;
}

const Theme& Theme::dark() {
    static const Theme kTheme{true,       {0x14181e}, {0xe9edf2}, {0x9ba5b2}, {0x87909c},
                              {0x58aef8}, {0xf4655c}, {0xc492ff}, {0x6cb6ff}};
    return kTheme;
}

Color Theme::ink_on(Color fill) {
    const double lightness = 0.299 * fill.channel(0) + 0.587 * fill.channel(1) + 0.114 * fill.channel(2);
    return lightness > 140 ? Color{0x14181e} : Color{0xffffff};
}

Paint Theme::tinted(Color hue) const {
    if (is_dark) {
        return {mix(hue, paper, 0.68), hue, ink};
    }
    return {mix(hue, paper, 0.64), mix(hue, ink, 0.25), ink};
}

Paint Theme::plain() const {
    return {mix(paper, kGrey, 0.1), mix(paper, kGrey, is_dark ? 0.55 : 1), ink};
}

Paint Theme::of(OpKind kind) const {
    switch (kind) {
        case OpKind::Elementwise: return tinted({0xf48fa8});
        case OpKind::Reduction: return tinted(kTeal);
        case OpKind::LinearAlgebra: return tinted({0x6f86e8});
        case OpKind::Shape: return tinted({0xc4ad8d});
        case OpKind::Indexing: return tinted({0x6fd0f0});
        case OpKind::Allocation: return tinted(kOrange);
        case OpKind::Random: return tinted({0xa3b82f});
        case OpKind::Control: return tinted(kYellow);
        case OpKind::Transfer: return {{0xd1302b}, {0x8f1a17}, {0xffffff}};
        case OpKind::Other: break;
    }
    return tinted(kGrey);
}

Paint Theme::of(ElementKind kind) const {
    switch (kind) {
        case ElementKind::Input: return tinted({0x35b44a});
        case ElementKind::Shared: return tinted({0xc9cf2a});
        case ElementKind::Constant: return tinted({0x7fdcd2});
        case ElementKind::Output: return tinted({0x1e88f0});
        case ElementKind::Unused: return tinted(kGrey);
        default: return tinted({0x93a8c4});
    }
}

Paint Theme::of(VariableRole role) const {
    switch (role) {
        case VariableRole::Free: return tinted({0x6f86e8});
        case VariableRole::Observed: return tinted(kOrange);
        case VariableRole::Deterministic: return tinted(kTeal);
        case VariableRole::Potential: return tinted({0xf48fa8});
        case VariableRole::Data: break;
    }
    return tinted({0xc4ad8d});
}

Paint Theme::of(DType dtype) const {
    if (dtype == DType::Float64) {
        return tinted(float64);
    }
    if (is_float(dtype)) {
        return tinted(dtype == DType::Float32 ? kTeal : Color{0x6fd0f0});
    }
    if (is_integer(dtype)) {
        return tinted(kOrange);
    }
    return dtype == DType::Bool ? tinted(kYellow) : plain();
}

Paint Theme::of(ChangeKind kind) const {
    switch (kind) {
        case ChangeKind::Added: return tinted(kTeal);
        case ChangeKind::Removed: return tinted({0xe5533d});
        case ChangeKind::Changed: return tinted({0xf2b418});
        case ChangeKind::Followed: break;
    }
    return tinted({0x9db8dc});
}

Color Theme::of(Severity severity) const {
    switch (severity) {
        case Severity::Error: return danger;
        case Severity::Warning: return {0xf0a30a};
        default: return kBlue;
    }
}

Paint Theme::of_device(bool on_device, bool on_host, bool falls_back) const {
    if (falls_back) {
        return tinted(kOrange);
    }
    if (!on_device) {
        return tinted(kGrey);
    }
    return tinted(on_host ? kYellow : kBlue);
}

Paint Theme::heat(double amount) const {
    using Stops = std::array<Color, 5>;
    static constexpr Stops kOnLight{{{0xfffaf0}, {0xfee3a2}, {0xfdb055}, {0xe8622c}, {0xa51c30}}};
    static constexpr Stops kOnDark{{{0x23222b}, {0x5c2a4a}, {0xb04238}, {0xee8a30}, {0xfbdd72}}};
    const Stops& stops = is_dark ? kOnDark : kOnLight;
    const double at = amount > 0 ? std::min(amount, 1.0) * 4 : 0;
    const std::size_t low = std::min<std::size_t>(static_cast<std::size_t>(at), 3);
    const Color fill = mix(stops[low], stops[low + 1], at - static_cast<double>(low));
    return {fill, mix(fill, ink, 0.35), ink_on(fill)};
}

}  // namespace opscope
