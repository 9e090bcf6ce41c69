// A layer between SQLite and its files (https://sqlite.org/vfs.html), as a C++ class.
#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <string>

#include <memory>
#include "core/ct/bytes.h"

namespace mortise::keystore {

// Passes everything to the VFS that was the default when it was made; a subclass overrides what it
// must. It has to outlive its connections. Functions return SQLite's codes.
class VfsShim {
 public:
  struct File {
    sqlite3_file* inner;
    const char* path;  // Null for a temporary file.
    bool is_database;  // Not its journal.
  };

  explicit VfsShim(bool make_default = false);
  VfsShim(const VfsShim&) = delete;
  VfsShim& operator=(const VfsShim&) = delete;
  virtual ~VfsShim();

  // For sqlite3_open_v2.
  const char* name() const { return name_.c_str(); }

 protected:
  virtual int Open(const File& file, int flags, int* granted_flags);
  virtual int Delete(const char* path, bool sync_directory);
  virtual int Access(const char* path, int flags, int* result);

  virtual int Read(const File& file, std::int64_t offset, core::MutableBytes out);
  virtual int Write(const File& file, std::int64_t offset, core::ByteView bytes);
  virtual int Truncate(const File& file, std::int64_t size);
  virtual int Sync(const File& file, int flags);
  virtual int Size(const File& file, sqlite3_int64* size);
  virtual int Lock(const File& file, int level);

 private:
  struct Callbacks;

  sqlite3_vfs* base_;
  std::string name_;
  sqlite3_vfs vfs_{};
};

// For normal use. `secure_delete` zeroes a deleted row, but not the copies that SQLite left in
// pages' unused space when it moved that row earlier: about one row in a thousand has one. This
// zeroes that space in every page that is written.
std::unique_ptr<VfsShim> NewScrubbingVfs();

// For reading a store that a crash left in mid-change, on a disk that takes no writes. SQLite reads
// nothing until it has rolled its journal back; here it does so in memory, and no file changes.
std::unique_ptr<VfsShim> NewOverlayVfs();

}  // namespace mortise::keystore
