// Marks what libthrong exports.
#pragma once

#if !defined(_WIN32)
#define THRONG_API __attribute__((visibility("default")))
#elif defined(THRONG_BUILDING_LIBRARY)
#define THRONG_API __declspec(dllexport)
#else
#define THRONG_API __declspec(dllimport)
#endif
