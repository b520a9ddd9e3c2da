throng_library(throng_replication
  SOURCES frame_feed.cpp replicator.cpp view.cpp
          congestion/background_pace.cpp congestion/byte_budget.cpp congestion/link_meter.cpp congestion/link_speed.cpp
          encoding/background_sampler.cpp encoding/codebook_trainer.cpp encoding/delta_cache.cpp encoding/event_index.cpp
          encoding/frame_encoder.cpp encoding/record_cache.cpp encoding/record_coder.cpp encoding/sample.cpp
          encoding/value_cache.cpp
          ranking/membership.cpp ranking/ranker.cpp ranking/view_rules.cpp
          sending/background_sender.cpp sending/snapshot_sender.cpp sending/stream_sender.cpp
  PUBLIC throng_frame throng_protocol Threads::Threads)
