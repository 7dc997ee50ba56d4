#include "exec/devices.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "formats/json.h"
#include "reports/table.h"

namespace opscope {
namespace {

std::string devices_text(const DeviceSurvey& survey) {
    Table table({"device", "type", "memory", "units", "float64", "name", "compiler"}, "llrrlll");
    for (const DeviceInfo& device : survey.devices) {
        table.add({device.id, device.type, format_bytes(device.memory), format_count(device.compute_units),
                   device.has_float64 ? "yes" : "no", device.name, device.toolchain.compiler});
    }
    return table.text() + join(survey.absences, "", [](const DeviceSurvey::Absence& absence) {
               return "\n" + absence.driver + " is not available: " + absence.reason + "\n";
           });
}

std::string devices_json(const DeviceSurvey& survey) {
    Json document{{"schema", 1}, {"devices", Json::array()}, {"unavailable", Json::object()}};
    for (const DeviceInfo& device : survey.devices) {
        document["devices"].push_back({{"id", device.id},
                                       {"type", device.type},
                                       {"name", device.name},
                                       {"memory", device.memory},
                                       {"compute_units", device.compute_units},
                                       {"float64", device.has_float64},
                                       {"compiler", device.toolchain.compiler},
                                       {"architecture", device.toolchain.architecture}});
    }
    for (const auto& [driver, reason] : survey.absences) {
        document["unavailable"][driver] = reason;
    }
    return json_text(document);
}

int list_devices(const Arguments& arguments) {
    const DeviceSurvey survey = survey_devices();
    print_result(wants_json(arguments) ? devices_json(survey) : devices_text(survey));
    return 0;
}

}  // namespace

Command devices_command() {
    return {"devices",
            "List the devices that `run` can use, and why others cannot be used",
            {format_option()},
            list_devices};
}

}  // namespace opscope
