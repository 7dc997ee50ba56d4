#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/command.h"
#include "diagram/overlay.h"

// What the commands that write a picture share.
namespace opscope {

/// --depth, --focus, --color, --theme and the like.
std::vector<Option> picture_options();

/// Throws the InputError for a bad file name or flag, so that a command can fail before its long work.
void validate_picture_options(const Arguments& arguments, const std::string& path);

/// Draws the subject as the flags say, in the format of the path's extension, and tells the user if it is too
/// large to read. In a comparison, the unchanged parts are left out unless the flags say otherwise.
void write_picture(const Arguments& arguments, const std::string& path, std::shared_ptr<const Subject> subject);

Style picture_style(const Arguments& arguments, const std::string& path);

}  // namespace opscope
