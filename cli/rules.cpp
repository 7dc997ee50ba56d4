#include <fmt/core.h>

#include "analysis/rules/rule.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "formats/json.h"

namespace opscope {
namespace {

std::string paragraph(std::string_view text) {
    constexpr std::size_t kWidth = 96;
    std::string wrapped;
    std::string line = " ";
    for (const std::string_view word : split(text, ' ')) {
        if (line.size() + word.size() >= kWidth) {
            wrapped += std::exchange(line, " ") + "\n";
        }
        line.append(" ").append(word);
    }
    return wrapped + line + "\n";
}

std::string explain(const Rule& rule) {
    return fmt::format("{} ({})\n\nWhat it finds\n{}\nWhy it matters\n{}\nExample\n  {}\n\nFix\n{}", rule.name,
                       severity_name(rule.severity), paragraph(rule.summary), paragraph(rule.why), rule.example,
                       paragraph(rule.fix));
}

int show_rules(const Arguments& arguments) {
    std::vector<const Rule*> rules(all_rules().begin(), all_rules().end());
    if (const std::string name = arguments.text("RULE"); !name.empty()) {
        rules = {find_rule(name)};
        if (rules[0] == nullptr) {
            throw InputError("no rule is called " + opscope::quoted(name) + suggestion(name, rule_names()));
        }
    }
    Json described = Json::array();
    std::string text;
    for (const Rule* rule : rules) {
        described.push_back({{"name", rule->name},
                             {"severity", severity_name(rule->severity)},
                             {"summary", rule->summary},
                             {"why", rule->why},
                             {"example", rule->example},
                             {"fix", rule->fix}});
        text += rules.size() == 1
                    ? explain(*rule)
                    : fmt::format("{:21}{:9}{}\n", rule->name, severity_name(rule->severity), rule->summary);
    }
    print_result(wants_json(arguments) ? json_text({{"schema", 1}, {"rules", described}}) : text);
    return 0;
}

}  // namespace

Command rules_command() {
    return {"rules",
            "List the rules, or explain one",
            {{"RULE", OptionKind::Text, "The rule to explain"}, format_option()},
            show_rules};
}

}  // namespace opscope
