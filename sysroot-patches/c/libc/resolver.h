// What musl asks in place of the DNS, and what it says of a host that is not granted.

#pragma once

#include <sys/socket.h>

// The address of a granted host. Returns 1, or an EAI_* error.
int __resolve_host(const char *name, unsigned char address[static 4]);
// The name that an address of `__resolve_host` stands for. Leaves `name` as it is for any other.
void __name_host(const unsigned char address[static 4], char name[static 256]);

// A number cannot name the flag that would allow something. So after a refusal, and until the thread's next lookup or
// connection, the text of EAI_NONAME or ENETUNREACH does.
void __note_refused_address(const struct sockaddr *);
void __forget_refusal(void);
// Null unless `error` is that of the latest refusal.
char *__explain_refusal(int error);
