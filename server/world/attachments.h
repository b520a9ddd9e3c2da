// Which actors are attached to which.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "common/base/result.h"
#include "server/frame/frame.h"

namespace throng {

class Attachments {
 public:
  // Whether the slot has a parent or a child. Few do, and every move asks.
  bool Involves(Slot slot) const { return slot < links_.size() && links_[slot] > 0; }
  const Attachment& Of(Slot slot) const { return by_slot_[slot]; }
  std::span<const ActorId> ChildrenOf(Slot parent) const {
    const auto children = children_.find(parent);
    return children != children_.end() ? std::span(children->second) : std::span<const ActorId>();
  }

  Result<> Check(ActorId child, ActorId parent) const {
    int depth = DepthBelow(child.slot);
    for (ActorId above = parent; above; above = Of(above.slot).parent, ++depth) {
      if (above == child) return Error{"an actor cannot be attached to itself, or to one that it carries"};
    }
    if (depth > kMaxAttachmentDepth)
      return Error{"attachments go at most " + std::to_string(kMaxAttachmentDepth) + " deep"};
    return {};
  }

  // With no parent, it frees the child.
  void Set(ActorId child, const Attachment& attachment) {
    if (const ActorId old = Of(child.slot).parent) {
      std::erase(children_[old.slot], child);
      if (children_[old.slot].empty()) children_.erase(old.slot);
      Count(child, old, -1);
    }
    by_slot_.Edit(child.slot) = attachment;
    if (!attachment.parent) return;
    children_[attachment.parent.slot].push_back(child);
    Count(child, attachment.parent, 1);
  }

  Column<Attachment> Publish() { return by_slot_.Publish(); }

 private:
  int DepthBelow(Slot slot) const {
    int depth = 0;
    for (const ActorId child : ChildrenOf(slot)) depth = std::max(depth, DepthBelow(child.slot) + 1);
    return depth;
  }

  void Count(ActorId child, ActorId parent, int change) {
    const size_t last = std::max(child.slot, parent.slot);
    if (last >= links_.size()) links_.resize(last + 1);
    links_[child.slot] += change;
    links_[parent.slot] += change;
  }

  LiveColumn<Attachment> by_slot_;
  std::map<Slot, std::vector<ActorId>> children_;
  std::vector<int> links_;  // by slot
};

}  // namespace throng
