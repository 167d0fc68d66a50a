/* Rust's standard library imports ProcessPrng, and Wine 8 has no bcryptprimitives.dll to give it. */
#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T length) {
    return RtlGenRandom(data, (ULONG)length);
}
