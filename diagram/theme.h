#pragma once

#include <cstdint>
#include <string>

#include "diagram/hierarchy.h"
#include "dialects/definition.h"
#include "graph/change.h"
#include "graph/finding.h"
#include "graph/statistical_model.h"

namespace opscope {

struct Color {
    std::uint32_t rgb = 0;

    int channel(unsigned index) const { return static_cast<int>((rgb >> (16 - 8 * index)) & 255U); }
    /// "#rrggbb".
    std::string hex() const;
    bool operator==(const Color&) const = default;
};

/// `from` at 0, `to` at 1.
Color mix(Color from, Color to, double amount);

/// The colours of one shape.
struct Paint {
    Color fill;
    Color stroke;
    Color ink;

    bool operator==(const Paint&) const = default;
};

/// Every colour of a picture. Scales vary in lightness, and no meaning rests on red against green alone.
struct Theme {
    bool is_dark = false;
    Color paper;
    Color ink;
    Color faint_ink;
    Color edge;
    Color view;
    Color danger;  ///< destroyed inputs and transfers
    Color float64;
    Color accent;  ///< the selection

    static const Theme& light();
    static const Theme& dark();

    Paint plain() const;
    Paint of(OpKind kind) const;
    Paint of(ElementKind kind) const;
    Paint of(VariableRole role) const;
    Paint of(DType dtype) const;
    Paint of(ChangeKind kind) const;
    Color of(Severity severity) const;
    Paint of_device(bool on_device, bool on_host, bool falls_back) const;
    /// `amount` is in [0, 1].
    Paint heat(double amount) const;
    /// A soft fill and a firm outline of one hue.
    Paint tinted(Color hue) const;
    /// Black or white, whichever reads better.
    static Color ink_on(Color fill);
};

}  // namespace opscope
