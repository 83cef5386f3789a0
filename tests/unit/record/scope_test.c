#include "record/target/scope.h"
#include "unit.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

struct family {
    int orders[2], reports[2];
};

// Each generation reports its pid, and starts the next on an order. All end with the orders.
static void generations_live(const struct family *family)
{
    close(family->orders[1]);
    char order;
    for (bool is_youngest = true; is_youngest; is_youngest = fork() == 0) {
        uint32_t pid = (uint32_t)getpid();
        if (write(family->reports[1], &pid, sizeof pid) != sizeof pid ||
            read(family->orders[0], &order, 1) != 1)
            _exit(0);
    }
    wait(NULL);
    poll(&(struct pollfd){family->orders[0]}, 1, -1);
    _exit(0);
}

static uint32_t youngest_read(const struct family *family)
{
    uint32_t pid = 0;
    assert_int_equal(read(family->reports[0], &pid, sizeof pid), sizeof pid);
    return pid;
}

static uint32_t generation_add(const struct family *family)
{
    assert_int_equal(write(family->orders[1], "+", 1), 1);
    return youngest_read(family);
}

static unsigned member_count(const struct scope *scope)
{
    g_autoptr(GArray) pids = scope_list(scope);
    return pids->len;
}

static void the_children_of_a_member_that_lost_its_parent_are_members(void **state G_GNUC_UNUSED)
{
    struct family family;
    assert_int_equal(pipe(family.orders) | pipe(family.reports), 0);
    if (fork() == 0)
        generations_live(&family);
    uint32_t root = youngest_read(&family), orphan = generation_add(&family);
    g_autofree char *word = g_strdup_printf("%u", root);
    g_auto(scope) scope = {0};
    assert_true(scope_resolve(&scope, &(struct scope_wish){(const char *[]){word, NULL}}, NULL));
    assert_int_equal(member_count(&scope), 2);

    kill((pid_t)root, SIGKILL);
    waitpid((pid_t)root, NULL, 0);
    uint32_t late = generation_add(&family);
    assert_true(scope_has(&scope, orphan) && scope_has(&scope, late));
    assert_int_equal(member_count(&scope), 2);
    assert_true(scope_has_ended(&scope) && !scope_has(&scope, (uint32_t)getppid()));
    close(family.orders[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_children_of_a_member_that_lost_its_parent_are_members),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
