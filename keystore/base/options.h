// What the program around a key store chooses, and what it is told.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"

namespace mortise::keystore {

enum class LogLevel { kDebug, kInfo, kWarning, kError };

// Called from any thread, and must not call the key store. Messages never hold a secret.
using LogFunction = std::function<void(LogLevel level, std::string_view message)>;

// The new store gets a protector for each of key_file and tpm that is not empty, and needs one.
struct InitOptions {
  std::string data_dir;  // Made if it is missing.
  std::string key_file;  // Outside data_dir.
  bool use_existing_key_file = false;
  std::string tpm{};  // A TCTI, such as "device:/dev/tpmrm0".
  std::vector<std::uint32_t> tpm_pcrs{};
  std::string_view passphrase{};  // One more protector, if it is not empty.
  std::string postgres{};         // A connection string. The store goes there, and not in data_dir.
  std::string tpm_owner_password_file{};
  LogFunction log{};
};

// Counts of the messages that one key version has encrypted under random 96-bit nonces.
struct UseLimits {
  std::uint64_t save_every = std::uint64_t{1} << 20;
  std::uint64_t rotate_at = std::uint64_t{1} << 31;
  std::uint64_t refuse_at = std::uint64_t{1} << 32;
};

struct MPinSettings {
  std::size_t max_failures = 3;            // In a row, which lock an identity.
  std::size_t clock_window_seconds = 300;  // How far a one-pass timestamp may be from the clock.
  std::size_t challenge_seconds = 60;
  std::size_t max_challenges = 4096;   // That wait for an answer, in all realms together.
  std::size_t max_strangers = 10'000;  // Counted in each realm, without ever having logged in.
};

struct Options {
  std::string data_dir;
  // A connection string, for a store that replicas share. Each still locks a data_dir of its own.
  std::string postgres;
  // How long a replica may serve from its cache without confirming it.
  std::size_t max_stale_seconds = 5;
  // What the store unseals itself with. Either may be empty.
  std::string key_file;
  std::string tpm;
  // Read when the store's counter in that TPM is made or freed. It may be empty.
  std::string tpm_owner_password_file;
  // A file of the public keys to which the right kBackup may back up. Read at each backup.
  std::string backup_recipients;
  bool allow_legacy = false;
  // How many unsealed key versions stay in memory.
  std::size_t cache_size = 4096;
  LogFunction log;
  // For an audit log, around each rotation that no caller asked for. An error puts it off.
  std::function<absl::Status(std::string_view key)> before_rotation;
  std::function<void(std::string_view key, std::uint32_t version, std::uint32_t primary_version)>
      after_rotation;
  // The same, around an erasure at the end of a recovery window. Version 0 is the whole key.
  std::function<absl::Status(std::string_view key, std::uint32_t version)> before_erasure;
  std::function<void(std::string_view key, std::uint32_t version)> after_erasure;
  // In place of those two, after a failure that may have left the change in the store.
  std::function<void(std::string_view key, const absl::Status& failure)> after_doubtful_rotation,
      after_doubtful_erasure;
  // For an audit log, before a recovery protector opens a store that is, or may be, an older copy.
  std::function<void(std::string_view who, std::string_view protector, std::string_view finding)>
      before_recovery;
  // For a check that changes nothing: a store that has been rolled back opens too.
  bool only_inspect = false;
  // The time of day, which may be wrong and may jump.
  std::function<absl::Time()> clock = absl::Now;
  // Whether a thread of the store's own calls KeyStore::Maintain when there is work.
  bool maintenance_thread = true;
  UseLimits use_limits;
  // How long after the start the keys' last uses are first saved.
  absl::Duration first_last_use_save = absl::Minutes(1);
  MPinSettings mpin;
};

// Of memory-only keys.
struct Holding {
  std::size_t keys = 0;
  std::size_t bytes = 0;
};

// Totals count from the opening of the store.
struct Stats {
  std::string store_id;  // 32 hex digits.
  std::uint64_t keys = 0;
  std::uint64_t memory_only_keys = 0;
  std::map<std::string, Holding> memory_key_owners;
  std::uint64_t memory_key_refusals_total = 0;

  // Of the stored keys whose primary version is enabled and has a chain.
  std::uint64_t certified_keys = 0;
  std::uint64_t staged_renewals = 0;
  std::optional<std::int64_t> first_certificate_expiry;  // In seconds since 1970.
  std::uint64_t authorities = 0;                         // Among them.
  std::optional<std::int64_t> first_authority_expiry;

  // Those that wait out a recovery window.
  std::uint64_t deleted_keys = 0;
  std::uint64_t versions_to_destroy = 0;

  std::uint64_t cached_keys = 0;
  std::uint64_t cached_versions = 0;
  std::uint64_t cache_hits_total = 0;
  std::uint64_t cache_misses_total = 0;
  std::uint64_t cache_evictions_total = 0;

  bool writable = true;      // False from a failed write until one succeeds.
  bool replaced = false;     // Its file has been deleted, replaced or overwritten while in use.
  std::uint32_t format = 0;  // Zero until the store has been read.
  bool shared = false;
  bool stale = false;  // Only a shared store can be.
  bool standby_lost = false;
  std::uint64_t writes_total = 0;
  std::uint64_t write_failures_total = 0;
  std::uint64_t read_failures_total = 0;
  std::uint64_t damaged_keys = 0;      // Found to have a damaged record, and not deleted since.
  std::uint64_t rolled_back_keys = 0;  // Those whose damage is an older record.

  std::uint64_t keys_near_use_limit = 0;  // Used for encryption past UseLimits::rotate_at.
  std::uint64_t automatic_rotations_total = 0;
  std::uint64_t automatic_rotation_failures_total = 0;
};

}  // namespace mortise::keystore
