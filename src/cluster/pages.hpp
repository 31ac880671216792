#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace pathmine {

/// Zeroed memory that takes room only where it is touched, and goes back to the system at once.
class Pages {
public:
    explicit Pages(std::size_t bytes)
        : bytes_(bytes), memory_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
        if (memory_ == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
    }
    ~Pages() { munmap(memory_, bytes_); }
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;

    template <class Cell>
    [[nodiscard]] Cell* as() const {
        return static_cast<Cell*>(memory_);
    }

private:
    std::size_t bytes_;
    void* memory_;
};

}  // namespace pathmine
