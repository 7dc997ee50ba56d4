#pragma once

#include <string>

// Keeps this process from writing over what it reads. A file is known by its identity, whatever link or spelling
// leads to it. Devices and pipes hold nothing that could be lost, so they never conflict.
namespace opscope {

/// `map_file` calls this, so no reader can forget it. "-" is standard input.
/// Throws InputError if the file is a claimed output.
void note_input(const std::string& path);

/// Throws InputError if the file has been read. `writer` stands in the message, as in "--profile".
void refuse_if_input(const std::string& path, const std::string& writer);

/// Call it before the work starts. "-" is standard output.
/// Throws InputError if the file has been read or is claimed already, and makes a later `note_input` of it throw.
void claim_output(const std::string& path, const std::string& writer);

}  // namespace opscope
