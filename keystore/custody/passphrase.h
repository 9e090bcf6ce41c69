// Passphrases, stretched by Argon2id: for a protector, and for a backup.
#pragma once

#include <string>
#include <string_view>

#include "keystore/custody/credential.h"

namespace mortise::keystore {

class Passphrase final : public Credential {
 public:
  // Taken byte for byte.
  explicit Passphrase(std::string_view text);

  // Refuses a passphrase that is unfit for new use. Draws a salt, and sets today's cost.
  absl::Status Choose(stored::Argon2id& parameters) const;
  // Gives 32 bytes. Only one call runs at a time, which bounds the memory that Argon2 takes.
  absl::StatusOr<SecretBytes> Stretch(const stored::Argon2id& parameters) const;

  std::string Describe() const override { return "the passphrase"; }
  absl::Status Enroll(stored::Protector& protector) const override {
    return Choose(*protector.mutable_passphrase());
  }
  bool Fits(const stored::Protector& protector) const override {
    return protector.has_passphrase();
  }
  absl::StatusOr<SecretBytes> SecretOf(const stored::Protector& protector) const override {
    return Stretch(protector.passphrase());
  }

 private:
  SecretBytes text_;
};

}  // namespace mortise::keystore
