// The reasons that protectors, unsealing and backups can give.
#pragma once

#include "keystore/reasons.h"

namespace mortise::keystore::reason {

inline constexpr Reason kBadPassphrase{Code::kInvalidArgument, "BAD_PASSPHRASE"};
inline constexpr Reason kTooManyAttempts{Code::kResourceExhausted, "TOO_MANY_ATTEMPTS"};
inline constexpr Reason kTpmFailed{Code::kFailedPrecondition, "TPM_FAILED"};
inline constexpr Reason kWeakPcr{Code::kFailedPrecondition, "WEAK_PCR"};
inline constexpr Reason kProtectorExists{Code::kAlreadyExists, "PROTECTOR_EXISTS"};
inline constexpr Reason kProtectorNotFound{Code::kNotFound, "PROTECTOR_NOT_FOUND"};
inline constexpr Reason kLastProtector{Code::kFailedPrecondition, "LAST_PROTECTOR"};

inline constexpr Reason kNoRecipients{Code::kFailedPrecondition, "NO_RECIPIENTS"};
inline constexpr Reason kBackupNotFound{Code::kNotFound, "BACKUP_NOT_FOUND"};
inline constexpr Reason kBackupOvertaken{Code::kAborted, "BACKUP_OVERTAKEN"};
inline constexpr Reason kDamagedBackup{Code::kDataLoss, "DAMAGED_BACKUP"};
inline constexpr Reason kWrongFingerprint{Code::kFailedPrecondition, "WRONG_FINGERPRINT"};

}  // namespace mortise::keystore::reason
