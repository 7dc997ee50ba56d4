#pragma once

#include <map>
#include <string>

#include "diagram/overlay.h"

// Words that both styles put on their boxes and edges.
namespace opscope {

/// Writes the operands that the formula names ("i2") into it, and takes them out of `constants`.
std::string substitute(std::string_view formula, std::map<std::size_t, std::string>& constants);

/// Rounds each decimal number that has more digits than anyone reads in a picture.
std::string round_numbers(std::string_view text);

/// The contents of the node's small constants, by position.
std::map<std::size_t, std::string> small_constants(const Model& model, const Graph& graph, const Node& node);

/// The node's name without its scopes, which the frames around it show. Not yet printable.
std::string name_in_scope(const Node& node);

/// "+ ", "− " or nothing.
std::string sign_of(ChangeKind kind);

/// "1.20 ms · 12%".
std::string time_text(const Subject& subject, const Marks& marks);
/// "591k params · 37.7M MACs"; may be empty.
std::string cost_text(const Marks& marks);
/// "2.00 KiB to device, 20.0 µs".
std::string transfer_text(const Subject& subject, const TransferProfile& transfer);

}  // namespace opscope
