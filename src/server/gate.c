#include "server/gate.h"

#include <stdint.h>
#include <sys/random.h>

enum {
    TICKET_LIFE_US = 120 * G_USEC_PER_SEC
};

static bool secret_draw(char *secret, GError **error)
{
    uint8_t random[SECRET_LENGTH / 2];
    if (getrandom(random, sizeof random, 0) != sizeof random)
        return fail_errno(error, "cannot draw a random token");
    for (size_t i = 0; i < sizeof random; i++)
        g_snprintf(secret + 2 * i, 3, "%02x", random[i]);
    return true;
}

bool gate_init(struct gate *gate, GError **error)
{
    gate->ticket_end_us = 0;
    return secret_draw(gate->token, error) && secret_draw(gate->ticket, error);
}

const char *gate_issue_ticket(struct gate *gate)
{
    gate->ticket_end_us = g_get_monotonic_time() + TICKET_LIFE_US;
    return gate->ticket;
}

// Its time does not depend on how much of the secret is right.
static bool starts_with_secret(const char *target, const char *secret)
{
    if (target[0] != '/' || strlen(target + 1) < SECRET_LENGTH)
        return false;
    volatile uint8_t difference = 0;
    for (size_t i = 0; i < SECRET_LENGTH; i++)
        difference |= target[1 + i] ^ secret[i];
    return difference == 0;
}

static const char *header(struct evhttp_request *request, const char *name)
{
    return evhttp_find_header(evhttp_request_get_input_headers(request), name);
}

// With any port, since ssh may forward another.
static bool is_loopback(const char *host)
{
    static const char *const names[] = {"localhost", "127.0.0.1", "[::1]"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_ascii_strncasecmp(host, names[i], strlen(names[i])) != 0)
            continue;
        const char *port = host + strlen(names[i]);
        return !*port ||
               (*port == ':' && g_ascii_string_to_unsigned(port + 1, 10, 1, 65535, NULL, NULL));
    }
    return false;
}

static bool is_origin_of(const char *origin, const char *host)
{
    return g_str_has_prefix(origin, "http://") &&
           g_ascii_strcasecmp(origin + strlen("http://"), host) == 0;
}

bool gate_admit(struct gate *gate, struct evhttp_request *request, const char **rest,
                GError **error)
{
    const char *host = header(request, "Host"), *origin = header(request, "Origin");
    if (!host || !is_loopback(host))
        return fail_with(error, "perfglass answers only as localhost. From another machine, "
                                "forward its port with ssh -L.");
    if (origin && !is_origin_of(origin, host))
        return fail_with(error, "perfglass answers only its own page.");

    const char *target = evhttp_request_get_uri(request);
    if (starts_with_secret(target, gate->token)) {
        *rest = target + 1 + SECRET_LENGTH;
        return true;
    }
    if (g_get_monotonic_time() >= gate->ticket_end_us || !starts_with_secret(target, gate->ticket))
        return fail_with(error, "This address lacks the right token, which is new at each start. "
                                "Open the one that 'perfglass view' printed.");
    gate->ticket_end_us = 0;
    *rest = "";
    return true;
}

bool gate_admit_call(struct evhttp_request *request, GError **error)
{
    const char *type = header(request, "Content-Type") ?: "", *json = "application/json";
    bool is_json =
        strcspn(type, "; ") == strlen(json) && g_ascii_strncasecmp(type, json, strlen(json)) == 0;
    return (is_json && evhttp_request_get_command(request) == EVHTTP_REQ_POST) ||
           fail_with(error, "A call is a POST of application/json.");
}
