// Holds one client's events and replica to what a client is promised.
#pragma once

#include <map>
#include <set>
#include <stdexcept>
#include <string>

#include "client/client.h"

namespace throng {

struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void Expect(bool holds, const char* promise) {
  if (!holds) throw Violation(promise);
}

class PromiseChecker {
 public:
  explicit PromiseChecker(const Client& client) : client_(client) {}

  // After each Update, with the largest caps that there have been. It throws a Violation.
  void Observe(Caps caps);

  // The client's first pawn, which it keeps whatever it possesses.
  ActorId Hero() const { return hero_; }
  int64_t Rallies() const { return rallies_; }
  // How many actors are in the foreground beyond its cap: its own, and the crier.
  size_t Uncapped() const;

 private:
  struct Known {
    TypeId type{};
    std::optional<Level> level;
    int64_t said = 0;
    bool animates = false;
  };

  Known& Subject(ActorId actor);
  bool IsHero(ActorId actor);
  bool IsAddressed(const Value& text) const;
  void See(const on::Ready& ready);
  void See(const on::Reconnecting& reconnecting);
  void See(const on::Resumed& resumed);
  void See(const on::Possessed& possessed);
  void See(const on::AttachmentChanged& change) { Subject(change.actor); }
  void See(const on::MapChanged& change) { Subject(change.actor); }
  void See(const on::Spawned& spawned);
  void See(const on::Destroyed& destroyed);
  void See(const on::LevelChanged& change);
  void See(const on::PropertyChanged& change);
  void See(const on::AttributeChanged& change);
  void See(const on::Called& call);
  void See(const on::MontageStarted& started);
  void See(const on::MontageEnded& ended);
  void See(const on::ArrayChanged& change) { Subject(change.actor); }
  void See(const on::Teleported& teleported) { Subject(teleported.actor); }
  void See(const on::AbilityExecuted& executed) { Subject(executed.actor); }
  void See(const on::CallRefused& refused) const {
    Expect(refused.reason == RpcRefusal::kConnectionLost && client_.State() == ClientState::kDisconnected,
           "an honest call fails only with its session");
  }

  const Client& client_;
  std::map<ActorId, Known> known_;
  std::set<ActorId> destroyed_;
  ActorId hero_;
  ActorId presumed_hero_;
  ActorId pawn_;
  int64_t rallies_ = 0;
  bool was_ready_ = false;
  bool is_reconnecting_ = false;
};

}  // namespace throng
