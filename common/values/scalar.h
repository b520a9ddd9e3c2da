// Quantises the values that are one word or three: all but strings, structs and arrays.
#pragma once

#include <array>

#include "common/values/value_type.h"

namespace throng {

// A scalar has the first WordCount() of these.
using ScalarWords = std::array<Word, 3>;

Result<> CheckScalar(const ValueType& type);

// Whether it keeps all 32 bits of each number.
bool IsRawFloat(const ValueType& type);

// Of each of its words.
int WordBits(const ValueType& type);
Word ZeroWord(const ValueType& type);
bool IsValidWord(const ValueType& type, Word word);

Result<ScalarWords> QuantiseScalar(const ValueType& type, const Value& value);
Value DequantiseScalar(const ValueType& type, const ScalarWords& words);

}  // namespace throng
