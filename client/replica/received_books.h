// The last two codebooks, or sets of odds, that the stream has brought for one level. The server uses the
// last that it knows has arrived.
#pragma once

#include <memory>
#include <utility>

#include "protocol/messages/unreliable_messages.h"

namespace throng {

template <class Book>
class ReceivedBooks {
 public:
  // A client that does not decode only counts them.
  explicit ReceivedBooks(bool decode) : newest_(decode ? std::make_shared<const Book>() : nullptr) {}

  // Returns false if it is malformed.
  bool Add(Bytes bytes) {
    ++count_;
    if (!newest_) return true;
    std::optional<Book> book = Book::Read(bytes);
    if (book) previous_ = std::exchange(newest_, std::make_shared<const Book>(std::move(*book)));
    return book.has_value();
  }

  bool Has(uint8_t number) const { return AgeOf(number) <= 1; }
  // One that it has, in a client that decodes.
  const Book& operator[](uint8_t number) const { return AgeOf(number) == 0 ? *newest_ : *previous_; }

 private:
  int AgeOf(uint8_t number) const { return static_cast<uint8_t>(count_ - number) % kCodebookNumbers; }

  uint8_t count_ = 0;
  std::shared_ptr<const Book> newest_;
  std::shared_ptr<const Book> previous_ = newest_;
};

}  // namespace throng
