#pragma once

#include <vector>

#include "analysis/flow.h"
#include "graph/patch.h"
#include "graph/repair.h"
#include "graph/users.h"

namespace opscope {

/// For a result whose declared type is not the one that its node gives. If the nodes after it can do with what it
/// gives, the declarations are corrected. If they need what is declared, the node is made to give that.
class DeclarationMending {
public:
    explicit DeclarationMending(const Flow& flow);

    Repair repair(Flow::SlotId slot);

private:
    bool is_misdeclared_output(Flow::SlotId slot) const;
    bool clashes_with(Flow::SlotId slot, Flow::SlotId reader) const;
    /// Whether an attribute of its node could ask for the declared type.
    bool is_set_by_attribute(Flow::SlotId slot) const;
    Repair correct_declarations(Flow::SlotId first);

    const Flow& flow_;
    Users top_users_;
    /// By slot: it, or a value that takes its type from it, meets an operand of another type.
    std::vector<bool> meets_other_type_;
    /// The same for reaching an output that is declared otherwise.
    std::vector<bool> reaches_output_;
    std::vector<bool> is_corrected_;
};

}  // namespace opscope
