#include "exec/cpu/schedule.h"

#include <algorithm>
#include <functional>

#include "exec/core/tensor.h"
#include "exec/cpu/each_element.h"
#include "exec/cpu/simd.h"
#include "graph/model.h"

namespace opscope::exec {
namespace {

int relative_cost(ScalarOp op) {
    if (is_special(op)) {
        return 100;
    }
    return needs_floats(op) ? 10 : 1;
}

template <class T>
void spread(void* const* table, const std::uint32_t* operands, std::int64_t count) {
    const T value = *static_cast<const T*>(table[operands[1]]);
    std::fill_n(static_cast<T*>(table[operands[0]]), count, value);
}

void count_up(void* const* table, const std::uint32_t* operands, std::int64_t count) {
    const std::int64_t first = *static_cast<const std::int64_t*>(table[operands[1]]);
    auto* result = static_cast<std::int64_t*>(table[operands[0]]);
    for (std::int64_t at = 0; at < count; ++at) {
        result[at] = first + at;
    }
}

BlockFunction spread_function(DType dtype) {
    return with_item_type(static_cast<std::int64_t>(dtype_size(dtype)),
                          []<class T>(T) { return best_build<spread<T>>(); });
}

BlockFunction copy_function(DType dtype) {
    return with_item_type(static_cast<std::int64_t>(dtype_size(dtype)),
                          []<class T>(T) { return best_build<each_element<std::identity, T, T>>(); });
}

class Scheduler {
public:
    Scheduler(const ScalarProgram& program, BlockSchedule& schedule)
        : program_(program),
          code_(program.instructions),
          schedule_(schedule),
          values_(code_.size()),
          has_loop_(program.has_loop()) {
        schedule.position = program.inputs + static_cast<std::uint32_t>(program.outputs.size());
        first_cell_ = schedule.position + 1;
        schedule.first_register = first_cell_ + static_cast<std::uint32_t>(code_.size());
        schedule.cells.resize(code_.size());
        schedule.table.resize(schedule.first_register);
        for (std::uint32_t id = 0; id < code_.size(); ++id) {
            schedule.table[first_cell_ + id] = &schedule.cells[id];
            std::ranges::for_each(arguments(id), [&](std::uint32_t argument) {
                values_[argument].last_use = id;
                ++values_[argument].uses;
            });
        }
        for (std::uint32_t at = 0; at < program.outputs.size(); ++at) {
            values_[program.outputs[at]].output = at;
        }
    }

    void run() {
        for (std::uint32_t id = 0; id < code_.size(); ++id) {
            place(id);
        }
        for (std::uint32_t at = 0; at < program_.outputs.size(); ++at) {
            const Value& value = values_[program_.outputs[at]];
            if (value.entry != program_.inputs + at) {
                const DType dtype = program_.output_type(at);
                schedule_.each_block.push_back({value.varies ? copy_function(dtype) : spread_function(dtype),
                                                {program_.inputs + at, value.entry}});
            }
        }
        schedule_.table.resize(schedule_.first_register + schedule_.registers);
    }

private:
    struct Value {
        bool varies = false;
        bool constant = false;
        std::uint32_t entry = 0;
        std::uint32_t block = kNone;  ///< the register that a cell was spread into
        std::uint32_t last_use = 0;
        std::uint32_t uses = 0;
        std::uint32_t output = kNone;
    };

    std::span<const std::uint32_t> arguments(std::uint32_t id) const {
        return {code_[id].arguments.data(), static_cast<std::size_t>(info_of(code_[id].op).arity)};
    }

    /// Quantised values would pass through int64 on their way to float32.
    bool is_skipped_widening(std::uint32_t id) const {
        const Value& value = values_[id];
        const std::uint32_t source = code_[id].arguments[0];
        return code_[id].op == ScalarOp::Cast && code_[source].op == ScalarOp::Input &&
               is_varying(schedule_.varying, source) && value.uses == 1 && value.output == kNone &&
               code_[value.last_use].op == ScalarOp::Cast && code_[value.last_use].dtype == DType::Float32 &&
               cast_to_float32(code_[source].dtype) != nullptr;
    }

    void place(std::uint32_t id) {
        const Instruction& instruction = code_[id];
        Value& value = values_[id];
        const auto varies = [&](std::uint32_t argument) { return values_[argument].varies; };
        if (instruction.op == ScalarOp::Input) {
            value.varies = is_varying(schedule_.varying, id);
            value.entry = id;
        } else if (instruction.op == ScalarOp::Constant) {
            value.constant = true;
            value.entry = first_cell_ + id;
            schedule_.cells[id] = instruction.bits;
        } else if (is_between(instruction.op, ScalarOp::Carry, ScalarOp::While)) {
            place_loop_part(id);
        } else if (is_skipped_widening(id)) {
            value.varies = true;
            value.entry = instruction.arguments[0];
        } else if (instruction.op == ScalarOp::Position || std::ranges::any_of(arguments(id), varies)) {
            place_varying(id);
        } else {
            place_in_cell(id);
        }
    }

    void place_in_cell(std::uint32_t id) {
        Value& value = values_[id];
        value.entry = first_cell_ + id;
        value.constant = true;
        BlockSchedule::Action action{function_of(id), {value.entry}};
        for (std::size_t at = 0; const std::uint32_t argument : arguments(id)) {
            action.operands[++at] = values_[argument].entry;
            value.constant = value.constant && values_[argument].constant;
        }
        if (value.constant) {
            action.function(schedule_.table.data(), action.operands.data(), 1);
        } else {
            schedule_.once.push_back(action);
        }
    }

    void place_varying(std::uint32_t id) {
        const Instruction& instruction = code_[id];
        const std::span<const std::uint32_t> inputs = arguments(id);
        BlockSchedule::Action action{nullptr, {0, schedule_.position}};
        if (inputs.size() == 2 && values_[inputs[0]].varies != values_[inputs[1]].varies) {
            action.function = arithmetic_function(instruction.op, code_[inputs[0]].dtype,
                                                  values_[inputs[0]].varies ? Single::Second : Single::First);
        }
        for (std::size_t at = 0; const std::uint32_t argument : inputs) {
            action.operands[++at] = action.function != nullptr ? values_[argument].entry : as_block(argument);
        }
        action.function = action.function != nullptr ? action.function : function_of(id);
        Value& value = values_[id];
        value.varies = true;
        value.entry = value.output != kNone && !has_loop_ ? program_.inputs + value.output : take_register();
        action.operands[0] = value.entry;
        schedule_.each_block.push_back(action);
        schedule_.cost += relative_cost(instruction.op);
        for (const std::uint32_t argument : inputs) {
            Value& used = values_[argument];
            if (!has_loop_ && used.varies && used.last_use == id && used.entry >= schedule_.first_register) {
                free_.push_back(used.entry);
                used.last_use = 0;
            }
        }
    }

    void place_loop_part(std::uint32_t id) {
        const Instruction& instruction = code_[id];
        const auto& [first, second, third, fourth] = instruction.arguments;
        Value& value = values_[id];
        if (instruction.op == ScalarOp::Carry) {
            value = {.varies = true, .entry = take_register()};
            schedule_.each_block.push_back({copy_function(instruction.dtype), {value.entry, as_block(first)}});
        } else if (instruction.op == ScalarOp::Repeat) {
            value.entry = static_cast<std::uint32_t>(schedule_.each_block.size());
        } else if (instruction.op == ScalarOp::Assign) {
            schedule_.each_block.push_back(
                {copy_function(instruction.dtype), {values_[first].entry, as_block(second)}});
        } else {
            schedule_.each_block.push_back({nullptr, {0, values_[first].entry, values_[instruction.bits].entry}});
            schedule_.cost += 1000;
        }
    }

    BlockFunction function_of(std::uint32_t id) const {
        const Instruction& instruction = code_[id];
        if (instruction.op == ScalarOp::Position) {
            return best_build<count_up>();
        }
        if (const std::uint32_t argument = arguments(id).back(); is_skipped_widening(argument)) {
            return cast_to_float32(code_[code_[argument].arguments[0]].dtype);
        }
        const DType last = code_[arguments(id).back()].dtype;
        return instruction.op == ScalarOp::Cast ? cast_function(last, instruction.dtype)
                                                : arithmetic_function(instruction.op, last);
    }

    std::uint32_t as_block(std::uint32_t id) {
        Value& value = values_[id];
        if (!value.varies && value.block == kNone) {
            value.block = schedule_.first_register + schedule_.registers++;
            schedule_.spreads.push_back({spread_function(code_[id].dtype), {value.block, value.entry}});
        }
        return value.varies ? value.entry : value.block;
    }

    std::uint32_t take_register() {
        if (free_.empty()) {
            return schedule_.first_register + schedule_.registers++;
        }
        const std::uint32_t entry = free_.back();
        free_.pop_back();
        return entry;
    }

    const ScalarProgram& program_;
    const std::vector<Instruction>& code_;
    BlockSchedule& schedule_;
    std::vector<Value> values_;
    bool has_loop_;  ///< then a value may be read again after its last use in the text, so no register is reused
    std::uint32_t first_cell_ = 0;
    std::vector<std::uint32_t> free_;
};

}  // namespace

BlockSchedule::BlockSchedule(const ScalarProgram& program, std::uint64_t varying_inputs) : varying(varying_inputs) {
    Scheduler(program, *this).run();
}

}  // namespace opscope::exec
