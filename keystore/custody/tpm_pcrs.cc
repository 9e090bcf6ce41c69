#include "keystore/custody/tpm_pcrs.h"

#include <algorithm>

#include "keystore/base/reasons.h"

namespace mortise::keystore {
namespace {

TPML_PCR_SELECTION SelectPcrs(const Pcrs& pcrs) {
  TPML_PCR_SELECTION selection{};
  selection.count = 1;
  TPMS_PCR_SELECTION& bank = selection.pcrSelections[0];
  bank.hash = TPM2_ALG_SHA256;
  bank.sizeofSelect = kPcrCount / 8;
  for (const std::uint32_t pcr : pcrs) bank.pcrSelect[pcr % kPcrCount / 8] |= 1U << (pcr % 8);
  return selection;
}

// Any program can reset 16 and 23, and a system at locality 2 can reset 20 to 22. Only the
// processor's dynamic launch resets 17 to 19.
bool SoftwareCanResetPcr(std::uint32_t pcr) { return pcr == 16 || pcr >= 20; }

// A PCR starts as all zeros or all ones, but the last byte of PCR 0 starts as a locality.
bool IsInitialPcrValue(const TPM2B_DIGEST& value) {
  const auto begins_with_only = [&](std::uint8_t byte) {
    return std::all_of(value.buffer, value.buffer + TPM2_SHA256_DIGEST_SIZE - 1,
                       [byte](std::uint8_t each) { return each == byte; });
  };
  return begins_with_only(0x00) || begins_with_only(0xff);
}

}  // namespace

absl::Status CheckPcrsBind(TpmLink& link, const Pcrs& pcrs) {
  for (const std::uint32_t pcr : pcrs) {
    if (SoftwareCanResetPcr(pcr)) {
      return Error(reason::kWeakPcr, "software can reset PCR ", pcr,
                   " and fill it again, so it binds to nothing: choose among 0 to 15");
    }
    const TPML_PCR_SELECTION selection = SelectPcrs(Pcrs(&pcr, &pcr + 1));
    EsysResult<TPML_DIGEST> values;
    RETURN_IF_ERROR(link.Check("read its PCRs",
                               Esys_PCR_Read(link.esys(), ESYS_TR_NONE, ESYS_TR_NONE, ESYS_TR_NONE,
                                             &selection, nullptr, nullptr, &values.value)));
    // A TPM silently leaves out the PCRs that it lacks.
    if (values.value->count != 1) {
      return Error(reason::kTpmFailed, link.description(), " has no PCR ", pcr,
                   " in a SHA-256 bank: switch that bank on in the firmware");
    }
    if (IsInitialPcrValue(values.value->digests[0])) {
      return Error(reason::kWeakPcr, "nothing has been measured into PCR ", pcr,
                   " of the SHA-256 bank, so it binds to nothing: switch on measured boot, or "
                   "choose a PCR that this box extends");
    }
  }
  return absl::OkStatus();
}

absl::Status AssertPcrs(TpmLink& link, ESYS_TR session, const Pcrs& pcrs) {
  const TPM2B_DIGEST present{};  // An empty digest stands for the present values.
  const TPML_PCR_SELECTION selection = SelectPcrs(pcrs);
  return link.Check("read its PCRs",
                    Esys_PolicyPCR(link.esys(), session, ESYS_TR_NONE, ESYS_TR_NONE, ESYS_TR_NONE,
                                   &present, &selection));
}

absl::StatusOr<TPM2B_DIGEST> PolicyOfPresentPcrs(TpmLink& link, const StorageKey& key,
                                                 const Pcrs& pcrs) {
  ASSIGN_OR_RETURN(const ESYS_TR session, link.StartSession(key, TPM2_SE_POLICY, 0));
  RETURN_IF_ERROR(AssertPcrs(link, session, pcrs));
  EsysResult<TPM2B_DIGEST> policy;
  RETURN_IF_ERROR(
      link.Check("make a policy", Esys_PolicyGetDigest(link.esys(), session, ESYS_TR_NONE,
                                                       ESYS_TR_NONE, ESYS_TR_NONE, &policy.value)));
  return *policy.value;
}

}  // namespace mortise::keystore
