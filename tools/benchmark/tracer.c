// A QEMU plugin that records where a search spends its instructions, and which flash it reads.
//
// It writes to a shared file, which tracer.py clears and reads while the emulator runs. The
// addresses and sizes in capitals come from the compiler's command line.
#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

// Version 1 of QEMU's plugin interface. Debian ships no header for it.
typedef struct block block;
typedef struct instruction instruction;
enum { NO_REGISTERS = 0, READS_AND_WRITES = 3 };
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, block *));
void qemu_plugin_register_vcpu_tb_exec_cb(block *, void (*)(unsigned, void *), int, void *);
void qemu_plugin_register_vcpu_mem_cb(instruction *, void (*)(unsigned, uint32_t, uint64_t, void *),
                                      int, int, void *);
uint64_t qemu_plugin_tb_vaddr(const block *);
size_t qemu_plugin_tb_n_insns(const block *);
instruction *qemu_plugin_tb_get_insn(const block *, size_t);
int qemu_plugin_version = 1;

static struct {
    uint32_t instructions[CODE_BYTES / 2]; // of the blocks that start at each halfword
    uint8_t flash_read[FLASH_BYTES / LINE_BYTES];
    uint8_t stack_used[STACK_BYTES];
} *trace;

static bool searching;

static void on_block(unsigned cpu, void *packed) {
    (void)cpu;
    uint32_t address = (uint32_t)(uintptr_t)packed;
    searching = address == START || (searching && address != STOP);
    if (searching && address - FLASH < CODE_BYTES) {
        trace->instructions[(address - FLASH) / 2] += (uint32_t)((uintptr_t)packed >> 32);
    }
}

static void on_access(unsigned cpu, uint32_t kind, uint64_t address, void *unused) {
    (void)cpu, (void)kind, (void)unused;
    if (searching && address - FLASH < FLASH_BYTES) {
        trace->flash_read[(address - FLASH) / LINE_BYTES] = 1;
    } else if (searching && address - STACK < STACK_BYTES) {
        trace->stack_used[address - STACK] = 1;
    }
}

static void on_translation(uint64_t id, block *translated) {
    (void)id;
    size_t count = qemu_plugin_tb_n_insns(translated);
    uintptr_t packed = count << 32 | qemu_plugin_tb_vaddr(translated);
    qemu_plugin_register_vcpu_tb_exec_cb(translated, on_block, NO_REGISTERS, (void *)packed);
    for (size_t i = 0; i < count; i++) {
        qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(translated, i), on_access,
                                         NO_REGISTERS, READS_AND_WRITES, NULL);
    }
}

// It is given no arguments: the file's name is compiled in too.
int qemu_plugin_install(uint64_t id, const void *about, int argc, char **argv) {
    (void)about, (void)argc, (void)argv;
    trace = mmap(NULL, sizeof *trace, PROT_READ | PROT_WRITE, MAP_SHARED, open(TRACE, O_RDWR), 0);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    return trace == MAP_FAILED;
}
