#include "keystore/records/roster.h"

#include <algorithm>
#include <utility>

#include <deque>
#include "keystore/base/reasons.h"

namespace mortise::keystore {
namespace {

constexpr RecordPlace kRosterPlace{Uid{}, "", "roster"};
constexpr std::string_view kPastEveryName = "\xff";
// SQLite keeps a row of up to 4,061 bytes in one page.
constexpr std::size_t kMaxNodeBytes = 4000;

absl::Status RosterLost() {
  return Error(reason::kDamagedStore, "the store's roster of records is damaged in both copies: ",
               "restore the store from a backup");
}

std::size_t StoredSize(const Roster::Entry& entry) {
  return ParsedNode::kEntryOverhead + entry.name.size() + entry.value.size();
}

bool HasPrefix(std::string_view name, std::string_view prefix) {
  return name.substr(0, prefix.size()) == prefix;
}

}  // namespace

std::optional<std::string> RosterCache::TakeSpoilt() {
  const std::lock_guard lock(mutex_);
  return std::exchange(spoilt_, std::nullopt);
}

// One Apply. It visits only the nodes that the edits fall into.
class Roster::Rewriter {
 public:
  Rewriter(Roster& roster, const RosterEdits& edits) : roster_(roster), edits_(edits) {}

  absl::StatusOr<std::vector<RosterNode>> Run() && {
    stored::RosterRoot& root = roster_.root_;
    int level = 0;
    Entries top;
    if (root.top().empty()) {
      top = Pack(EditLeaf({}, "", kPastEveryName), level, kNewNode);
    } else {
      ASSIGN_OR_RETURN(top, Rewrite(root.top(), "", kPastEveryName, level));
    }
    while (top.size() > 1) top = Pack(top, ++level, kNewNode);
    root.set_top(top.empty() ? "" : std::string(top[0].value));
    return std::move(written_);
  }

 private:
  using Entries = std::vector<Entry>;

  // The entries that take the place of this link in its parent: none if the node is now empty,
  // several if it has split. The node is for the names with from <= name < until.
  absl::StatusOr<Entries> Rewrite(std::string_view link, std::string_view from,
                                  std::string_view until, int& level) {
    ASSIGN_OR_RETURN(const Node node, roster_.Load(link));
    read_.push_back(node);
    const std::int64_t id = NodeLink::Parse(link).value().id;
    const Entries& old = node->entries();
    level = node->level();
    if (level == 0) return Pack(EditLeaf(old, from, until), level, id);

    Entries children;
    for (std::size_t i = 0; i < old.size(); ++i) {
      const std::string_view child_from = i == 0 ? from : old[i].name;
      const std::string_view child_until = i + 1 < old.size() ? old[i + 1].name : until;
      Entries links = {old[i]};
      if (int below = 0; IsEdited(child_from, child_until)) {
        ASSIGN_OR_RETURN(links, Rewrite(old[i].value, child_from, child_until, below));
      }
      children.insert(children.end(), links.begin(), links.end());
    }
    return Pack(children, level, id);
  }

  bool IsEdited(std::string_view from, std::string_view until) const {
    const auto first = edits_.entries.lower_bound(std::string(from));
    if (first != edits_.entries.end() && first->first < until) return true;
    return std::any_of(edits_.erased_prefixes.begin(), edits_.erased_prefixes.end(),
                       [&](std::string_view prefix) {
                         return HasPrefix(from, prefix) || (from <= prefix && prefix < until);
                       });
  }

  Entries EditLeaf(const Entries& old, std::string_view from, std::string_view until) const {
    Entries entries;
    auto edit = edits_.entries.lower_bound(std::string(from));
    const auto put_all_below = [&](std::string_view name) {
      for (; edit != edits_.entries.end() && edit->first < name; ++edit) {
        if (edit->second) entries.push_back({edit->first, *edit->second});
      }
    };
    for (const Entry& entry : old) {
      put_all_below(entry.name);
      const bool is_edited = edit != edits_.entries.end() && edit->first == entry.name;
      const bool is_erased =
          std::any_of(edits_.erased_prefixes.begin(), edits_.erased_prefixes.end(),
                      [&](std::string_view prefix) { return HasPrefix(entry.name, prefix); });
      if (!is_edited && !is_erased) entries.push_back(entry);
    }
    put_all_below(until);
    return entries;
  }

  static constexpr std::int64_t kNewNode = -1;

  // Stores the entries in as few nodes as hold them, of about one size, and gives the links. The
  // first node keeps `id`. Every node but the last has two entries or more, so each level is
  // shorter than the one below it.
  Entries Pack(const Entries& entries, int level, std::int64_t id) {
    if (entries.empty() && id != kNewNode) written_.push_back({id, ""});
    std::size_t left = 0;
    for (const Entry& entry : entries) left += StoredSize(entry);

    Entries links;
    const Entry* const last = entries.data() + entries.size();
    for (const Entry* begin = entries.data(); begin != last; id = kNewNode) {
      const std::size_t share = left / ((left + kMaxNodeBytes - 1) / kMaxNodeBytes);
      const Entry* end = begin;
      std::size_t size = 0;
      while (end != last &&
             (end - begin < 2 || (size < share && size + StoredSize(*end) <= kMaxNodeBytes))) {
        size += StoredSize(*end++);
      }
      if (id == kNewNode) roster_.root_.set_last_node(id = roster_.root_.last_node() + 1);
      written_.push_back({id, ParsedNode::Serialize(level, begin, end)});
      new_links_.push_back(NodeLink{DigestOf(written_.back().content), id}.Serialize());
      links.push_back({begin->name, new_links_.back()});
      left -= size;
      begin = end;
    }
    return links;
  }

  Roster& roster_;
  const RosterEdits& edits_;
  // Entries are views of the edits and of these two.
  std::vector<Node> read_;
  std::deque<std::string> new_links_;
  std::vector<RosterNode> written_;
};

absl::StatusOr<Roster> Roster::Open(RawSnapshot& snapshot, const RootKeys& keys,
                                    RosterCache& cache) {
  ASSIGN_OR_RETURN(const RawSnapshot::Copies copies, snapshot.RosterCopies(kRosterRootId));
  const std::lock_guard lock(cache.mutex_);
  if (!copies[0].empty() && copies[0] == cache.sealed_root_ && copies[1] == copies[0]) {
    return Roster(snapshot, cache.root_, cache);
  }
  // A copy in a damaged table is no longer written to, and falls behind.
  std::optional<stored::RosterRoot> newest;
  for (const std::string& sealed : copies) {
    const std::optional<SecretBytes> plaintext = keys.Open(kRosterPlace, sealed);
    stored::RosterRoot root;
    if (!plaintext ||
        !root.ParseFromArray(plaintext->data(), static_cast<int>(plaintext->size())) ||
        (newest && newest->sequence() >= root.sequence())) {
      continue;
    }
    cache.sealed_root_ = sealed;
    newest = cache.root_ = std::move(root);
  }
  if (!newest) return RosterLost();
  return Roster(snapshot, *std::move(newest), cache);
}

RosterNode Roster::SealRoot(const RootKeys& keys) const {
  return {kRosterRootId, keys.current.Seal(kRosterPlace, core::AsBytes(root_.SerializeAsString()))};
}

absl::StatusOr<const Roster::Entry*> Roster::From(std::string_view name) {
  if (root_.top().empty() || name >= kPastEveryName) return nullptr;
  if (leaf_ == nullptr || name < leaf_from_ || name >= leaf_until_) RETURN_IF_ERROR(Descend(name));
  const std::vector<Entry>& entries = leaf_->entries();
  const auto found = std::partition_point(entries.begin(), entries.end(),
                                          [&](const Entry& entry) { return entry.name < name; });
  if (found != entries.end()) return &*found;
  // That bound is the first name of the next leaf.
  return From(std::string(leaf_until_));
}

absl::Status Roster::Descend(std::string_view name) {
  std::string from;
  std::string until(kPastEveryName);
  ASSIGN_OR_RETURN(Node node, Load(root_.top()));
  while (node->level() > 0) {
    const std::vector<Entry>& links = node->entries();
    const auto next = std::partition_point(links.begin() + 1, links.end(),
                                           [&](const Entry& link) { return link.name <= name; });
    const Entry& link = *(next - 1);
    if (&link != links.data()) from = link.name;
    if (next != links.end()) until = next->name;
    ASSIGN_OR_RETURN(node, Load(link.value));
  }
  leaf_ = std::move(node);
  leaf_from_ = std::move(from);
  leaf_until_ = std::move(until);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<RosterNode>> Roster::Apply(const RosterEdits& edits) {
  root_.set_sequence(root_.sequence() + 1);
  root_.set_keys(root_.keys() + edits.more_keys);
  if (edits.entries.empty() && edits.erased_prefixes.empty()) return std::vector<RosterNode>();
  return Rewriter(*this, edits).Run();
}

absl::StatusOr<std::uint64_t> Roster::CountDamagedCopies() {
  ASSIGN_OR_RETURN(const RawSnapshot::Copies roots, snapshot_->RosterCopies(kRosterRootId));
  std::uint64_t count = roots[0] == roots[1] ? 0 : 1;
  if (!root_.top().empty()) RETURN_IF_ERROR(CountDamagedCopies(root_.top(), count));
  return count;
}

absl::Status Roster::CountDamagedCopies(std::string_view link, std::uint64_t& count) {
  ASSIGN_OR_RETURN(const Node node, ReadNode(link, count));
  if (node->level() == 0) return absl::OkStatus();
  for (const Entry& child : node->entries())
    RETURN_IF_ERROR(CountDamagedCopies(child.value, count));
  return absl::OkStatus();
}

absl::StatusOr<Roster::Node> Roster::Load(std::string_view link) {
  const std::optional<NodeLink> parsed = NodeLink::Parse(link);
  if (!parsed) return RosterLost();
  RosterCache::Slot& slot =
      cache_->slots_[static_cast<std::uint64_t>(parsed->id) % cache_->slots_.size()];
  std::unique_lock lock(cache_->mutex_);
  if (slot.link == link) return slot.node;
  lock.unlock();
  std::uint64_t damaged_copies = 0;
  ASSIGN_OR_RETURN(Node node, ReadNode(link, damaged_copies));
  lock.lock();
  if (damaged_copies > 0) cache_->spoilt_ = node->entries()[0].name;
  slot = {std::string(link), node};
  return node;
}

absl::StatusOr<Roster::Node> Roster::ReadNode(std::string_view link,
                                              std::uint64_t& damaged_copies) {
  const std::optional<NodeLink> parsed = NodeLink::Parse(link);
  if (!parsed) return RosterLost();
  ASSIGN_OR_RETURN(RawSnapshot::Copies copies, snapshot_->RosterCopies(parsed->id));
  if (copies[0] != copies[1]) ++damaged_copies;
  for (std::string& copy : copies) {
    if (DigestOf(copy) != parsed->digest) continue;
    if (Node node = ParsedNode::Parse(std::move(copy))) return node;
  }
  return RosterLost();
}

}  // namespace mortise::keystore
