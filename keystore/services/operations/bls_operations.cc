#include "keystore/services/operations/bls_operations.h"

#include <set>
#include <vector>

#include "keystore/algorithms/bls_key.h"
#include "keystore/base/reasons.h"
#include "keystore/keyring/key_lookup.h"

namespace mortise::keystore {

namespace reason {
constexpr Reason kPossessionUnproven{Code::kInvalidArgument, "POSSESSION_UNPROVEN"};
}

namespace {

absl::Status CheckSignerCount(std::string_view what, int count) {
  if (count == 0) return Error(reason::kInvalidArgument, "an aggregate needs ", what);
  if (count <= kMaxBlsSigners) return absl::OkStatus();
  return Error(reason::kLimitExceeded, "one call takes at most ", kMaxBlsSigners, " ", what,
               ", not ", count);
}

// Adds a stored key to `unpinned` if the signer names no version of it.
absl::StatusOr<core::BlsPublicKey> KeyOfSigner(Keyring& keyring, Caller& caller,
                                               const v1::BlsSigner& signer, int number,
                                               std::vector<VersionHandle>& unpinned) {
  if (!signer.has_key()) {
    auto key = DecodeBlsPublicKey(core::AsBytes(signer.public_key()));
    if (key.ok()) return key;
    return Error(reason::kInvalidKey, "signer ", number, ": ", key.status().message());
  }
  ASSIGN_OR_RETURN(const VersionHandle key,
                   FindUsable(keyring, caller, {signer.key(), Right::kVerify, kVerify}));
  ASSIGN_OR_RETURN(const BlsMaterial* material, BlsMaterial::Of(*key->material));
  if (signer.key().version() == 0) unpinned.push_back(key);
  return material->public_key();
}

// For an aggregate that has failed under the primaries. The ways to choose one version for each
// signer multiply, so none is searched for.
absl::Status CheckNoOtherVersionSigned(Keyring& keyring, Caller& caller,
                                       const std::vector<VersionHandle>& unpinned) {
  if (!unpinned.empty()) keyring.CatchUp(caller);
  for (const VersionHandle& tried : unpinned) {
    ASSIGN_OR_RETURN(const VersionHandle now, LoadSibling(keyring, *tried, 0));
    if (now->enabled_count <= 1 && now->version == tried->version) continue;
    return Error(reason::kVersionNeeded, "the aggregate does not hold for version ", tried->version,
                 " of key ", Quote(tried->key_name),
                 ", which has other enabled versions: name each signer's version");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::size_t> CountDistinctMessages(const v1::VerifyAggregateRequest& request) {
  std::set<std::string_view> messages;
  for (const v1::BlsSigner& signer : request.signers()) {
    if (!signer.message().empty() && !request.common_message().empty()) {
      return Error(reason::kUnusedField, "with common_message, a signer has no message of its own");
    }
    messages.insert(signer.message());
  }
  return messages.size();
}

}  // namespace

absl::Status BlsOperations::ProvePossession(Caller& caller,
                                            const v1::ProvePossessionRequest& request,
                                            v1::ProvePossessionResponse& response) {
  ASSIGN_OR_RETURN(const VersionHandle key,
                   FindUsable(keyring_, caller, {request.key(), Right::kSign, kSign}));
  ASSIGN_OR_RETURN(const BlsMaterial* material, BlsMaterial::Of(*key->material));
  ASSIGN_OR_RETURN(const core::BlsSignature proof, material->ProvePossession());
  response.mutable_public_key()->assign(core::AsText(material->public_key().Encode()));
  response.mutable_proof()->assign(core::AsText(proof.Encode()));
  response.set_version(key->version);
  return absl::OkStatus();
}

absl::Status BlsOperations::VerifyPossession(Caller& caller,
                                             const v1::VerifyPossessionRequest& request,
                                             v1::VerifyPossessionResponse& response) {
  RETURN_IF_ERROR(keyring_.Admit(caller, BlsAlgorithm()));
  ASSIGN_OR_RETURN(const auto key, DecodeBlsPublicKey(core::AsBytes(request.public_key())));
  const auto proof = core::BlsSignature::Decode(core::AsBytes(request.proof()));
  response.set_valid(proof && key.VerifyPossession(*proof));
  return absl::OkStatus();
}

absl::Status BlsOperations::AggregateSignatures(Caller& caller,
                                                const v1::AggregateSignaturesRequest& request,
                                                v1::AggregateSignaturesResponse& response) {
  RETURN_IF_ERROR(keyring_.Admit(caller, BlsAlgorithm()));
  RETURN_IF_ERROR(CheckSignerCount("signatures", request.signatures_size()));
  core::BlsSignature sum;
  for (int i = 0; i < request.signatures_size(); ++i) {
    RETURN_IF_ERROR(caller.CheckWaiting());
    const auto signature = core::BlsSignature::Decode(core::AsBytes(request.signatures(i)));
    if (!signature) {
      return Error(reason::kInvalidArgument, "signature ", i + 1, " is not a point of G2 in ",
                   core::kBlsSignatureBytes, " bytes: leave it out");
    }
    sum.Aggregate(*signature);
  }
  response.mutable_signature()->assign(core::AsText(sum.Encode()));
  return absl::OkStatus();
}

absl::Status BlsOperations::VerifyAggregate(Caller& caller,
                                            const v1::VerifyAggregateRequest& request,
                                            v1::VerifyAggregateResponse& response) {
  RETURN_IF_ERROR(keyring_.Admit(caller, BlsAlgorithm()));
  const int count = request.signers_size();
  RETURN_IF_ERROR(CheckSignerCount("signers", count));
  ASSIGN_OR_RETURN(const std::size_t messages, CountDistinctMessages(request));
  if (messages < static_cast<std::size_t>(count) && !request.possession_verified()) {
    return Error(reason::kPossessionUnproven,
                 "signers share a message, so one could have chosen a key that speaks for others: "
                 "check each key's proof of possession, and then set possession_verified");
  }
  std::vector<core::BlsPublicKey> keys;
  std::vector<VersionHandle> unpinned;
  for (int i = 0; i < count; ++i) {
    RETURN_IF_ERROR(caller.CheckWaiting());
    ASSIGN_OR_RETURN(const auto key,
                     KeyOfSigner(keyring_, caller, request.signers(i), i + 1, unpinned));
    keys.push_back(key);
  }

  response.set_valid(false);
  const auto aggregate = core::BlsSignature::Decode(core::AsBytes(request.signature()));
  if (!aggregate) return absl::OkStatus();
  if (messages == 1) {
    const std::string& own = request.signers(0).message();
    const core::ByteView message = core::AsBytes(own.empty() ? request.common_message() : own);
    response.set_valid(core::BlsFastAggregateVerify(keys, message, *aggregate));
  } else {
    core::BlsAggregateVerifier verifier;
    for (int i = 0; i < count; ++i) {
      RETURN_IF_ERROR(caller.CheckWaiting());
      verifier.Add(keys[i], core::AsBytes(request.signers(i).message()));
    }
    response.set_valid(verifier.Verify(*aggregate));
  }
  return response.valid() ? absl::OkStatus()
                          : CheckNoOtherVersionSigned(keyring_, caller, unpinned);
}

}  // namespace mortise::keystore
