throng_library(throng_replication
  SOURCES background_encoder.cpp background_sender.cpp codebook_trainer.cpp frame_encoder.cpp frame_feed.cpp link_meter.cpp link_speed.cpp
          membership.cpp newsletter.cpp ranker.cpp record_cache.cpp record_coder.cpp replicator.cpp sample.cpp snapshot_sender.cpp stream_sender.cpp
          value_cache.cpp view.cpp view_rules.cpp
  PUBLIC throng_frame throng_protocol Threads::Threads Boost::headers)
