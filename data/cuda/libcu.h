// libcu++'s namespace. What it has under cuda::std is what the prelude has under std.
// Names: cuda(?=\s*(::|;))
#pragma once
#include "std.h"

namespace cuda {
namespace std = ::std;
enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread };

template <class A, class B> constexpr auto ceil_div(A x, B y) { return x / y + (x % y != 0); }
}
