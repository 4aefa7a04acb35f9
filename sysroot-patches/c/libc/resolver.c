// Host names. No query leaves the sandbox: the kernel makes up an address for each host that is granted.

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <wentle/kernel.h>

#include "resolver.h"

static _Thread_local struct {
    int error;
    char text[384];
} refusal;

int __resolve_host(const char *name, unsigned char address[static 4]) {
    long error = wentle_result(sys_resolve(name, strlen(name), address));
    if (error != -ENOENT) return error ? EAI_MEMORY : 1;
    snprintf(refusal.text, sizeof refusal.text, "Name or service not known; --allow-net %s would allow it", name);
    return refusal.error = EAI_NONAME;
}

void __name_host(const unsigned char address[static 4], char name[static 256]) {
    int len = sys_host_name(address, name, 255);
    if (len >= 0) name[len] = 0;
}

void __note_refused_address(const struct sockaddr *address) {
    __forget_refusal();
    if (!address) return;
    const struct sockaddr_in *v4 = (const void *)address;
    const struct sockaddr_in6 *v6 = (const void *)address;
    char host[256] = "[";
    if (address->sa_family == AF_INET) {
        inet_ntop(AF_INET, &v4->sin_addr, host, sizeof host);
        __name_host((const void *)&v4->sin_addr, host);
    } else {
        inet_ntop(AF_INET6, &v6->sin6_addr, host + 1, INET6_ADDRSTRLEN);
        strcat(host, "]");
    }
    // Both families have the port at the same offset.
    snprintf(refusal.text, sizeof refusal.text, "Network is unreachable; --allow-net %s:%u would allow it", host,
             ntohs(v4->sin_port));
    refusal.error = ENETUNREACH;
}

void __forget_refusal(void) {
    refusal.error = 0;
}

char *__explain_refusal(int error) {
    return error && error == refusal.error ? refusal.text : NULL;
}
