// What befalls the broker and the edges of the simulation.
#pragma once

#include "common/base/random.h"
#include "tools/harness/harness.h"

namespace throng {

class ClusterFaults {
 public:
  // Long outages outlast a session.
  ClusterFaults(Harness& harness, AuthOptions auth, bool has_long_outages, Random& random);

  // Each of these once a frame.
  void Disturb();
  void Rest();

 private:
  BrokerLink DrawWeather();
  void AddEdge();
  void StartFault();
  void EndFault();
  void RemoveDrained();

  SimulatedCluster& cluster_;
  AuthOptions auth_;
  Random& random_;
  int longest_fault_;
  int fault_frames_left_ = 0;
};

}  // namespace throng
