// Serves one page of text over HTTP, to peers that need not behave.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "server/base/host_port.h"
#include "server/base/system.h"

struct bufferevent;
struct event;
struct event_base;
struct evconnlistener;
struct evhttp;
struct evhttp_request;

namespace mortise::server {

// A connection carries one request. When there are too many, or too much of their replies is
// unread, the oldest is ended: so those that linger cannot keep out one that asks at once.
class PageServer {
 public:
  // `address` is numeric. `render` runs on the server's own thread, until the server is destroyed.
  // Null if it cannot listen.
  static std::unique_ptr<PageServer> Start(const HostPort& address, const char* path,
                                           std::function<std::string()> render);
  ~PageServer();

  // With the port that was taken.
  const HostPort& address() const { return address_; }

 private:
  template <class T>
  using Owned = std::unique_ptr<T, void (*)(T*)>;

  PageServer(HostPort address, std::function<std::string()> render);

  bool Listen();
  bufferevent* Admit();
  void MakeRoom();
  void Reply(evhttp_request* request);

  HostPort address_;
  const std::function<std::string()> render_;
  const Descriptor stop_signal_;
  const Owned<event_base> base_;
  const Owned<evhttp> http_;
  Owned<event> on_stop_;
  Owned<event> make_room_;
  evconnlistener* listener_ = nullptr;  // Belongs to http_.
  // Oldest first. Each is a reference of our own, which keeps the descriptor until it is dropped.
  std::deque<Owned<bufferevent>> connections_;
  std::thread thread_;
};

}  // namespace mortise::server
