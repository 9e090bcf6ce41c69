#include "keystore/storage/vfs_shim.h"

namespace mortise::keystore {

// SQLite's C callbacks, each of which finds its object and calls it.
struct VfsShim::Callbacks {
  // SQLite allocates this, followed by the base VFS's own handle.
  struct alignas(8) Handle {
    sqlite3_file header;
    VfsShim* shim;
    File file;
  };

  static VfsShim& Shim(sqlite3_vfs* vfs) { return *static_cast<VfsShim*>(vfs->pAppData); }
  static Handle& HandleOf(sqlite3_file* file) { return *reinterpret_cast<Handle*>(file); }

  template <auto kMethod, class... Args>
  static int ToBase(sqlite3_vfs* vfs, Args... args) {
    sqlite3_vfs* base = Shim(vfs).base_;
    return (base->*kMethod)(base, args...);
  }
  template <auto kMethod, class... Args>
  static int ToInner(sqlite3_file* file, Args... args) {
    sqlite3_file* inner = HandleOf(file).file.inner;
    return (inner->pMethods->*kMethod)(inner, args...);
  }
  template <auto kMethod, class... Args>
  static int ToShim(sqlite3_file* file, Args... args) {
    const Handle& handle = HandleOf(file);
    return (handle.shim->*kMethod)(handle.file, args...);
  }

  static sqlite3_io_methods FileMethods() {
    sqlite3_io_methods methods{};
    methods.iVersion = 1;  // No WAL and no mmap, which would go around Read and Write.
    methods.xRead = [](sqlite3_file* file, void* out, int size, sqlite3_int64 offset) {
      return ToShim<&VfsShim::Read>(file, offset,
                                    core::MutableBytes(static_cast<core::Byte*>(out), size));
    };
    methods.xWrite = [](sqlite3_file* file, const void* in, int size, sqlite3_int64 offset) {
      return ToShim<&VfsShim::Write>(file, offset,
                                     core::ByteView(static_cast<const core::Byte*>(in), size));
    };
    methods.xTruncate = ToShim<&VfsShim::Truncate>;
    methods.xSync = ToShim<&VfsShim::Sync>;
    methods.xFileSize = ToShim<&VfsShim::Size>;
    methods.xLock = ToShim<&VfsShim::Lock>;
    methods.xClose = ToInner<&sqlite3_io_methods::xClose>;
    methods.xUnlock = ToInner<&sqlite3_io_methods::xUnlock>;
    methods.xCheckReservedLock = ToInner<&sqlite3_io_methods::xCheckReservedLock>;
    methods.xFileControl = ToInner<&sqlite3_io_methods::xFileControl>;
    methods.xSectorSize = ToInner<&sqlite3_io_methods::xSectorSize>;
    methods.xDeviceCharacteristics = ToInner<&sqlite3_io_methods::xDeviceCharacteristics>;
    return methods;
  }

  static int Open(sqlite3_vfs* vfs, const char* path, sqlite3_file* file, int flags, int* granted) {
    static const sqlite3_io_methods kMethods = FileMethods();
    Handle& handle = HandleOf(file);
    auto* inner = reinterpret_cast<sqlite3_file*>(&handle + 1);
    inner->pMethods = nullptr;
    handle.shim = &Shim(vfs);
    handle.file = {inner, path, (flags & SQLITE_OPEN_MAIN_DB) != 0};
    const int code = handle.shim->Open(handle.file, flags, granted);
    // SQLite closes whatever has methods, even after a failed open.
    file->pMethods = inner->pMethods == nullptr ? nullptr : &kMethods;
    return code;
  }
};

VfsShim::VfsShim(bool make_default)
    : base_(sqlite3_vfs_find(nullptr)),
      name_("mortise-" + std::to_string(reinterpret_cast<std::uintptr_t>(this))) {
  vfs_.iVersion = 1;
  vfs_.szOsFile = static_cast<int>(sizeof(Callbacks::Handle)) + base_->szOsFile;
  vfs_.mxPathname = base_->mxPathname;
  vfs_.zName = name_.c_str();
  vfs_.pAppData = this;
  vfs_.xOpen = Callbacks::Open;
  vfs_.xDelete = [](sqlite3_vfs* vfs, const char* path, int sync_directory) {
    return Callbacks::Shim(vfs).Delete(path, sync_directory != 0);
  };
  vfs_.xAccess = [](sqlite3_vfs* vfs, const char* path, int flags, int* result) {
    return Callbacks::Shim(vfs).Access(path, flags, result);
  };
  vfs_.xFullPathname = Callbacks::ToBase<&sqlite3_vfs::xFullPathname>;
  vfs_.xRandomness = Callbacks::ToBase<&sqlite3_vfs::xRandomness>;
  vfs_.xSleep = Callbacks::ToBase<&sqlite3_vfs::xSleep>;
  vfs_.xCurrentTime = Callbacks::ToBase<&sqlite3_vfs::xCurrentTime>;
  vfs_.xGetLastError = Callbacks::ToBase<&sqlite3_vfs::xGetLastError>;
  sqlite3_vfs_register(&vfs_, make_default ? 1 : 0);
}

VfsShim::~VfsShim() {
  const bool was_default = sqlite3_vfs_find(nullptr) == &vfs_;
  sqlite3_vfs_unregister(&vfs_);
  if (was_default) sqlite3_vfs_register(base_, 1);
}

int VfsShim::Open(const File& file, int flags, int* granted_flags) {
  return base_->xOpen(base_, file.path, file.inner, flags, granted_flags);
}

int VfsShim::Delete(const char* path, bool sync_directory) {
  return base_->xDelete(base_, path, sync_directory ? 1 : 0);
}

int VfsShim::Access(const char* path, int flags, int* result) {
  return base_->xAccess(base_, path, flags, result);
}

int VfsShim::Read(const File& file, std::int64_t offset, core::MutableBytes out) {
  return file.inner->pMethods->xRead(file.inner, out.data(), static_cast<int>(out.size()), offset);
}

int VfsShim::Write(const File& file, std::int64_t offset, core::ByteView bytes) {
  return file.inner->pMethods->xWrite(file.inner, bytes.data(), static_cast<int>(bytes.size()),
                                      offset);
}

int VfsShim::Truncate(const File& file, std::int64_t size) {
  return file.inner->pMethods->xTruncate(file.inner, size);
}

int VfsShim::Sync(const File& file, int flags) {
  return file.inner->pMethods->xSync(file.inner, flags);
}

int VfsShim::Size(const File& file, sqlite3_int64* size) {
  return file.inner->pMethods->xFileSize(file.inner, size);
}

int VfsShim::Lock(const File& file, int level) {
  return file.inner->pMethods->xLock(file.inner, level);
}

}  // namespace mortise::keystore
