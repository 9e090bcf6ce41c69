// The one Token of the process, through initialising, forking and unloading; and the frame that
// every entry point runs in.
#pragma once

#include <exception>
#include <memory>
#include <new>
#include <type_traits>

#include "client/pkcs11/token.h"
#include "core/host/timing.h"

namespace mortise::pkcs11 {

inline constexpr CK_SLOT_ID kSlot = 0;

void Initialize();
void Finalize();
// A call that is running keeps it alive through C_Finalize.
std::shared_ptr<Token> CurrentToken();

// Runs a body that returns nothing or a CK_RV. Only a thread's cancellation unwinds past it.
template <class Body>
CK_RV Guarded(Body body) {
  const host::DataIndependentTiming timing;
  try {
    try {
      if constexpr (std::is_void_v<decltype(body())>) {
        body();
        return CKR_OK;
      } else {
        return body();
      }
    } catch (const Refusal& refusal) {
      Report(refusal.message);
      return refusal.code;
    }
  } catch (const std::bad_alloc&) {
    return CKR_HOST_MEMORY;
  } catch (const std::exception&) {
    return CKR_GENERAL_ERROR;
  }
}

template <class Body>
CK_RV InSlot(CK_SLOT_ID slot, Body body) {
  return Guarded([&] {
    const std::shared_ptr<Token> token = CurrentToken();
    if (slot != kSlot) Refuse(CKR_SLOT_ID_INVALID);
    return body(*token);
  });
}

template <class Body>
CK_RV InSession(CK_SESSION_HANDLE handle, Body body) {
  return InSlot(kSlot, [&](Token& token) {
    const std::shared_ptr<Session> session = token.GetSession(handle);
    const std::lock_guard lock(session->mutex);
    return body(token, *session);
  });
}

// The standard's way to return a list: a null `out` asks for the size.
template <class T>
CK_RV Deliver(core::Span<const T> items, T* out, CK_ULONG* size) {
  const CK_ULONG room = std::exchange(Required(size), items.size());
  if (out == nullptr) return CKR_OK;
  if (room < items.size()) return CKR_BUFFER_TOO_SMALL;
  std::copy(items.begin(), items.end(), out);
  return CKR_OK;
}

}  // namespace mortise::pkcs11
