#include "simulation/processes.h"

#include "base/text.h"

const Process PROCESSES[] = {
    {"minbias", "ordinary collisions"},
    {"bs2phiphi",
     "Bs -> phi phi, phi -> K+ K-",
     {{PID_BS, 1, {PID_PHI, PID_PHI}}, {PID_PHI, 1, {PID_KAON, -PID_KAON}}}},
    {"b2kpi", "B0 -> K+ pi-", {{PID_B0, 1, {PID_KAON, -PID_PION}}}},
    {"bs2mumu", "Bs -> mu+ mu-", {{PID_BS, 1, {-PID_MUON, PID_MUON}}}},
    {"jpsi2mumu", "prompt J/psi -> mu+ mu-", {{PID_JPSI, 1, {-PID_MUON, PID_MUON}}}},
    {"d2kpi", "prompt D0 -> K- pi+", {{PID_D0, 1, {-PID_KAON, PID_PION}}}},
    {"ks2pipi", "KS -> pi+ pi-", {{PID_KS, 1, {PID_PION, -PID_PION}}}},
    {"lambda2ppi", "Lambda -> p pi-", {{PID_LAMBDA, 1, {PID_PROTON, -PID_PION}}}},
    {"z2mumu", "Z -> mu+ mu-", {{PID_Z, 1, {-PID_MUON, PID_MUON}}}},
    {"b2kstee",
     "B0 -> K*0 e+ e-, K*0 -> K+ pi-",
     {{PID_B0, 1, {PID_KSTAR0, -PID_ELECTRON, PID_ELECTRON}}, {PID_KSTAR0, 1, {PID_KAON, -PID_PION}}}},
    {"bs2gammagamma", "Bs -> gamma gamma", {{PID_BS, 1, {PID_PHOTON, PID_PHOTON}}}},
    {"gun", "particles of your choice from one vertex", .is_gun = true},
};
const size_t N_PROCESSES = COUNT_OF(PROCESSES);

Status process_named(const char *name, const Process **process, Error *err)
{
    Spelling spelling = {.typed = name};
    for (*process = PROCESSES; *process < PROCESSES + N_PROCESSES; ++*process) {
        if (text_equals(name, (*process)->name))
            return STATUS_OK;
        spelling_offer(&spelling, (*process)->name);
    }
    return FAIL_SPELLING(err, &spelling, "process");
}
