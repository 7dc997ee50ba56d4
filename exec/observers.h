#pragma once

#include <map>
#include <string>
#include <vector>

#include "exec/observe.h"

// The observers behind RunOptions::ranges and RunOptions::save.
namespace opscope {

/// Finds the range of each float value.
class RangeObserver final : public Observer {
public:
    void start() override;
    void see(const SeenValue& seen) override;

    /// In the order of computing.
    std::vector<ValueRange> ranges;

private:
    std::map<std::pair<NodePath, const Value*>, std::size_t> places_;
};

/// Keeps chosen values. Of one in a loop, it keeps the last step's.
class SavingObserver final : public Observer {
public:
    /// A name is that of a value, or else the id or the name of a node, for its first result. Throws InputError.
    SavingObserver(const Model& model, const std::vector<std::string>& names);

    void start() override;
    void see(const SeenValue& seen) override;

    /// Adds to `notes` what the user should know of them. Throws InputError for a value that the call never had.
    std::vector<NamedArray> arrays(std::vector<std::string>& notes) const;

private:
    struct Choice {
        std::string name;
        NodePath node;
        const Value* value = nullptr;
        Array array;
        std::int64_t times = 0;
    };

    static Choice choose(const Model& model, const std::string& name);

    std::vector<Choice> choices_;
};

}  // namespace opscope
