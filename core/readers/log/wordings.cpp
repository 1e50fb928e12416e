#include "core/readers/log/wordings.h"

#include <array>

#include "core/text/strings.h"

// clang-format off
namespace ranklane::logs {
namespace {

using enum EventKind;
using Text = std::string_view;

constexpr Wording says(EventKind kind, Text pattern, Text sample) { return {Role::Event, kind, pattern, sample}; }
constexpr Wording reports(EventKind kind, Text pattern, Text sample) { return {Role::Report, kind, pattern, sample}; }
constexpr Wording marks(Role role, Text pattern, Text sample) { return {role, Other, pattern, sample}; }

constexpr std::array kWatchdog = {
    // A pasted line may be wrapped anywhere, so a field counts only with what ends it.
    says(Timeout,
         R"((?:\[Rank (?P<group_rank>\d+)\] )?(?:Watchdog c|C)aught collective operation timeout)"
         R"((?:: WorkNCCL\((?:SeqNum=(?P<seq>\d+), )?(?:OpType=(?P<op>\w+),)?(?: NumelIn=(?P<elements>\d+),)?)"
         R"((?:[^(]*Timeout\(ms\)=(?P<limit>\d+)\))?(?: ran for (?P<ran>\d+) )?)?)",
         "[Rank 2] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9, OpType=ALLREDUCE, NumelIn=4, "
         "NumelOut=4, Timeout(ms)=600000) ran for 600021 milliseconds before timing out."),
    says(Progress,
         R"(Received a (?:global )?(?:dump|timeout) signal.*Last enqueued NCCL work: (?P<enqueued>-?\d+), )"
         R"(last completed NCCL work: (?P<completed>-?\d+))",
         "Received a dump signal due to a collective timeout from  rank 6 and we will try our best to dump the debug "
         "info. Last enqueued NCCL work: 940, last completed NCCL work: 938."),
    marks(Role::CallStatus, R"((?:Timeout at NCCL work|by watchdog at work(?: sequence id)?): (?P<seq>\d+))",
          "failure detected by watchdog at work sequence id: 812 PG status: last enqueued work: 812"),
    marks(Role::GroupTag, R"(\[PG (?:ID \d+ PG GUID )?(?P<group>[^ (\]]+) ?(?:\([^)]*\))? ?Rank (?P<group_rank>\d+)\])",
          "[PG ID 0 PG GUID 0(default_pg) Rank 7]"),
    marks(Role::CallStackStart, R"(Stack trace of the failed collective:)", "Stack trace of the failed collective: "),
    marks(Role::InnerFrame, R"((?:^| )#\d+ (?P<function>\S+) from (?P<file>\S+):(?P<line>\d+))",
          "#2 dispatch from /job/route.py:204"),
    marks(Role::Thrown, R"(watchdog thread terminated with exception: )",
          "Process group watchdog thread terminated with exception: CUDA error: unknown error"),
    says(Timeout, R"(Heartbeat monitor timed out|ProcessGroupNCCL's watchdog got stuck for \d+)",
         "ProcessGroupNCCL's watchdog got stuck for 480 seconds without making progress"),
};

constexpr std::array kTorchDistributed = {
    says(Fingerprint,
         R"(Detected mismatch between collectives on ranks\. Rank (?P<group_rank>\d+) is running (?:inconsistent )?)"
         R"(collective: (?P<call>.*?)(?:, but Rank (?P<other_rank>\d+) is running collective: (?P<other_call>.*))?$)",
         "Detected mismatch between collectives on ranks. Rank 0 is running collective: CollectiveFingerPrint("
         "SequenceNumber=0OpType=BARRIER), but Rank 1 is running collective: CollectiveFingerPrint(OpType=REDUCE)."),
    reports(Awaited, R"(Ranks? (?P<ranks>\d+(?:, \d+)*) failed to pass (?P<op>monitoredBarrier) in (?P<limit>\d+) ms)",
            "RuntimeError: [Rank 0]: Ranks 4, 5 failed to pass monitoredBarrier in 30000 ms"),
    says(Timeout, R"(Timed out waiting (?P<limit>\d+)ms for (?P<op>send|recv) operation to complete)",
         "RuntimeError: [unbound_buffer.cc:78] Timed out waiting 25000ms for recv operation to complete"),
    says(Timeout,
         R"(Timed out initializing process group in store based barrier|Error: (?:.*got error: )?Socket Timeout|)"
         R"(Error: .*wait timeout after (?P<limit>\d+)ms|Timed out after \d+ seconds waiting for clients|)"
         R"(Error: .*client socket has timed out|RendezvousTimeoutError)",
         "torch.distributed.DistStoreError: Timed out after 601 seconds waiting for clients. 7/8 clients joined."),
    // A size that a dead peer never sent is read as garbage.
    says(PeerLost, R"(Tried to allocate more than 1EB)", "CUDA out of memory. Tried to allocate more than 1EB memory."),
    says(HostOutOfMemory, R"(DataLoader worker \(pid \d+\) is killed by signal: (?:Killed|Bus error))",
         "RuntimeError: DataLoader worker (pid 31) is killed by signal: Killed. "),
    says(PeerLost, R"(is killed by signal: (?:Terminated|Hangup|Interrupt))",
         "RuntimeError: DataLoader worker (pid 31) is killed by signal: Terminated. "),
};

constexpr std::array kGpu = {
    says(GpuOutOfMemory,
         R"((?:CUDA|HIP) out of memory\. Tried to allocate|(?:CUDA|HIP) error: out of memory|)"
         R"(Cuda failure (?:\d+ )?'out of memory'|CUBLAS_STATUS_ALLOC_FAILED when|RESOURCE_EXHAUSTED: Out of memory)",
         "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 6.10 GiB."),
    says(GpuFault,
         R"((?:CUDA error: |Cuda failure (?:\d+ )?')uncorrectable (?:ECC|NVLink) error)",
         "RuntimeError: CUDA error: uncorrectable ECC error encountered"),
    says(Other, R"((?:CUDA error: |Cuda failure (?:\d+ )?')driver shutting down)", "CUDA error: driver shutting down"),
    says(GpuError,
         R"((?:CUDA|HIP|cuDNN) error: \w|Cuda failure (?:\d+ )?'|NCCL error.*unhandled cuda error|)"
         R"(Memory access fault by GPU node)",
         "RuntimeError: CUDA error: an illegal memory access was encountered"),
    // NVIDIA's list of Xids gives these to the hardware; the others may be the program's.
    reports(DriverFault,
            R"((?:(?P<host>[\w.-]+) kernel: .*)?NVRM: Xid \((?:PCI:)?(?P<pci>[\da-fA-F:]+)[^)]*\): )"
            R"((?P<code>48|62|64|74|79|94|95|119|120|140)\b(?:, pid=(?P<pid>\d+))?)",
            "Nov  3 03:14:07 gpu-138 kernel: NVRM: Xid (PCI:0000:9b:00): 79, pid=41, GPU has fallen off the bus."),
    reports(Other, R"((?:(?P<host>[\w.-]+) kernel: .*)?NVRM: Xid \((?:PCI:)?(?P<pci>[\da-fA-F:]+)[^)]*\): (?P<code>\d+))",
            "[812.4] NVRM: Xid (PCI:0000:3b:00): 13, Graphics Exception"),
    reports(HostOutOfMemory, R"((?:(?P<host>[\w.-]+) kernel: .*)?[Oo]ut of memory: Killed process (?P<pid>\d+))",
            "[812.4] Memory cgroup out of memory: Killed process 4711 (python) total-vm:9kB"),
};

constexpr std::array kNccl = {
    says(Joined,
         R"(^NCCL INFO (?:\w+ )?comm 0x[\da-f]+ rank (?P<group_rank>\d+) nranks (?P<size>\d+) cudaDev (?P<gpu>\d+))"
         R"((?: nvmlDev (?P<nvml>\d+))? busId (?P<bus>[\da-f]+)(?: commId (?P<group>\w+))?)",
         "NCCL INFO comm 0x55d0 rank 5 nranks 16 cudaDev 5 nvmlDev 5 busId 9b000 commId 0x3c1f - Init COMPLETE"),
    marks(Role::Address, R"(^NCCL INFO (?:Bootstrap ?: Using|NET/IB : Using .*OOB) [^ :]+:(?P<address>[^< ]+)<)",
          "NCCL INFO Bootstrap : Using eth0:10.6.1.1<0>"),
    says(LinkDown, R"(NET/IB ?: (?:\S+ )?Got (?:non-fatal )?async (?:error )?event ?: (?:port error|local catastrophic))",
         "transport/net_ib.cc:93 NCCL WARN NET/IB : Got async event : port error"),
    says(LinkError, R"(NET/IB ?: Got completion from peer (?P<peer>[^< ]+)<\d+> with (?:error |status=)(?:IBV_\w+\()?1[23]\b)",
         "NCCL WARN NET/IB: Got completion from peer 10.6.1.3<40103> with status=12 opcode=0 len=0 vendor err 129"),
    says(PeerLost, R"((?:Connection closed by remote peer|Call to recv from) (?P<peer>[^< ]+)<\d+>)",
         "NCCL WARN socketProgress: Connection closed by remote peer moss1-ib.example<47004>"),
    says(PeerLost,
         R"(ncclRemoteError|remote process exited or there was a network error|NCCL communicator was aborted|)"
         R"(Error: .*(?:Connection (?:closed|reset) by (?:remote )?peer|Broken pipe|[Ff]ailed to recv|NCCL [Ee]rror))",
         "RuntimeError: [pair.cc:547] Connection closed by peer [127.0.0.1]:8067"),
    says(Exception, R"(NCCL WARN Duplicate GPU detected)",
         "init.cc:7 NCCL WARN Duplicate GPU detected : rank 0 and rank 1 both on CUDA device 1a000"),
    marks(Role::CountsStart, R"(^#\d+-\d+ \(\w+\) (?P<state>MISMATCH|INCOMPLETE))", "#0-0 (1c0ffee254b0a7d1) MISMATCH"),
    marks(Role::CountsEntry,
          R"(^ *(?:Communicator ranks have different (?P<op>\w+) operation counts|(?:(?P<size>\d+) ranks|Rank (?P<group_rank>\d+)) ))"
          R"((?:ha(?:s|ve) (?:launched up to operation (?P<seq>\d+)|(?P<none>not) launched any operations) ?)?)"
          R"((?:-- GPU (?P<gpu>\d+).* process (?P<pid>\d+) on node (?P<address>\S+)|-- \[process.*)?$)",
          "  Rank 1 has launched up to operation 3077 -- GPU 0 managed by process 474 on node 10.0.2.22"),
};

constexpr std::array kPython = {
    marks(Role::TracebackStart, R"((?P<summary>traceback +: )?(?P<original>Original )?Traceback \(most recent call last\):)",
          "Traceback (most recent call last):"),
    marks(Role::TracebackFrame, R"re(File "(?P<file>[^"]+)", line (?P<line>\d+)(?:, in (?P<function>\S+)|$))re",
          R"(  File "/job/train.py", line 212, in <module>)"),
    marks(Role::Chained, R"(The above exception was the direct cause|During handling of the above exception)",
          "During handling of the above exception, another exception occurred:"),
    marks(Role::Harmless, R"(Exception ignored (?:in|on|while)|Exception in thread|--- Logging error ---)",
          "Exception ignored in: <function Loader.__del__ at 0x7f>"),
    marks(Role::Thrown, R"((?:^| ) what\(\): |^(?:\w+\.)*\w*[a-zA-Z](?:Error|Exception): )", "  what():  CUDA error: unknown error"),
    says(Stopped, R"(^KeyboardInterrupt$)", "KeyboardInterrupt"),
    says(HostOutOfMemory, R"(^MemoryError\b|DefaultCPUAllocator: (?:can't allocate|not enough) memory|std::bad_alloc$)",
         "RuntimeError: DefaultCPUAllocator: can't allocate memory: you tried to allocate 9 bytes."),
    says(FatalSignal, R"(Fatal Python error: (?:Segmentation fault|Bus error|Aborted|Illegal instruction|Floating.point))",
         "Fatal Python error: Segmentation fault"),
    marks(Role::DumpStart, R"((?:^| )Timeout \(\d+:\d\d:[\d.]+\)!)", "Timeout (0:05:00)!"),
    marks(Role::ThreadStart,
          R"((?:(?:(?P<current>Current) thread|Thread) (?P<thread>0x[\da-f]+)(?: \[.*\])?|^Stack) \(most recent call first\):)",
          "Current thread 0x00007f9d723bb740 [python] (most recent call first):"),
    marks(Role::InnerFrame, R"re(File "(?P<file>[^"]+)", line (?P<line>\d+) in (?P<function>\S+))re",
          R"(  File "/job/train.py", line 71 in train_step)"),
};

constexpr std::array kPySpy = {
    marks(Role::DumpStart, R"(^Process (?P<pid>\d+): )", "Process 947: python -u train.py"),
    marks(Role::ThreadStart, R"re(^Thread (?P<thread>0x[\dA-Fa-f]+|\d+)(?: \([a-z+]+\))?(?:: "(?P<name>.*)")?$)re",
          R"(Thread 0x7F3A00C01740 (active+gil): "MainThread")"),
    marks(Role::InnerFrame, R"(^(?: +|\t)(?P<function>[^ ()]+) \((?P<file>[^():]+)(?::(?P<line>\d+))?\)$)",
          "    read_blob (data.py:103)"),
};

constexpr std::array kTorchrun = {
    reports(Terminated, R"((?:(?P<launcher>\d+) \S+\] )?Sending process (?P<pid>\d+) closing signal)",
            "W0314 09:22:40.000000 4100 multiprocessing/api.py:897] Sending process 52028 closing signal SIGTERM"),
    reports(Exit, R"((?:(?P<launcher>\d+) \S+\] )?failed \(exitcode: (?P<code>-?\d+)\) local_rank: (?P<local>\d+) \(pid: (?P<pid>\d+)\))",
            "E0314 09:22:41.3 4100 api.py:869] failed (exitcode: -9) local_rank: 2 (pid: 52014) of binary: python"),
    reports(Stopped, R"(Received (?:Signals\.)?\w+ death signal|SignalException: Process \d+ got signal)",
            "Received 15 death signal, shutting down workers"),
    marks(Role::SummaryField,
          R"((?:^| )(?:time +: (?P<time>\d+-\d\d-\d\d_\S+)|host  +: (?P<host>\S+)|)"
          R"(rank +: (?P<rank>\d+) \(local_rank: (?P<local>\d+)\)|exitcode +: (?P<code>-?\d+)(?: \(\w+\))? \(pid: (?P<pid>\d+)\)))",
          "  rank      : 6 (local_rank: 2)"),
    marks(Role::Ignored, R"((?:ChildFailedError|ProcessRaisedException|CalledProcessError):)",
          "torch.distributed.elastic.multiprocessing.errors.ChildFailedError: "),
    marks(Role::Launcher, R"(torch[./]distributed[./](?:run|elastic|launch)|launch\.py:\d+:)",
          "W0314 09:20:00 4100 torch/distributed/run.py:774] Setting OMP_NUM_THREADS"),
    marks(Role::ChildRaised, R"(-- Process (?P<local>\d+) terminated with the following error)",
          "-- Process 1 terminated with the following error:"),
    reports(Exit, R"(Exception: process (?P<local>\d+) terminated with (?:signal (?P<signal>\w+)|exit code (?P<code>\d+)))",
            "torch.multiprocessing.spawn.ProcessExitedException: process 1 terminated with signal SIGKILL"),
};

constexpr std::array kSlurm = {
    reports(TimeLimit, R"(\*\*\* (?:STEP|JOB) \S+ ON \S+ CANCELLED AT (?P<time>\S+) DUE TO TIME LIMIT)",
            "slurmstepd: error: *** STEP 513.21 ON node002 CANCELLED AT 2025-04-21T14:07:43 DUE TO TIME LIMIT ***"),
    reports(Stopped, R"(\*\*\* (?:STEP|JOB) \S+ ON \S+ CANCELLED AT (?P<time>\S+))",
            "slurmstepd: error: *** JOB 93 ON nid005527 CANCELLED AT 2025-01-28T15:04:48 ***"),
    reports(HostOutOfMemory, R"(Detected \d+ oom[_-]kill event)",
            "slurmstepd: error: Detected 1 oom_kill event in StepId=55.0. Some of the step tasks have been OOM Killed."),
    reports(HostOutOfMemory, R"(srun: error: (?P<host>[\w.-]+): tasks? (?P<tasks>[\d,-]+): Out Of Memory)",
            "srun: error: ash117: task 21: Out Of Memory"),
    reports(Exit,
            R"(srun: error: (?P<host>[\w.-]+): tasks? (?P<tasks>[\d,-]+): (?:Exited with exit code (?P<code>\d+)|)"
            R"((?P<signal>Terminated|Killed|Segmentation fault|Aborted|Bus error)))",
            "srun: error: ash117: tasks 16-20,22-23: Terminated"),
    reports(HostLost, R"(srun: error: Node failure on (?P<host>[\w.-]+))", "srun: error: Node failure on ash117"),
    reports(Teardown, R"(srun: (?:Terminating (?:StepId|job step)|Job step aborted))", "srun: Terminating StepId=55.0"),
};

constexpr std::array kOtherLaunchers = {
    reports(Exit, R"(sigkill_handler\] .* exits with return code = (?P<code>-?\d+))",
            "[ERROR] [launch.py:322:sigkill_handler] ['python', '--local_rank=7'] exits with return code = -9"),
    reports(Exit, R"(noticed that process rank (?P<rank>\d+) with PID \d+ on node (?P<host>\S+) exited on signal (?P<signal>\d+))",
            "mpirun noticed that process rank 3 with PID 0 on node oak2 exited on signal 9 (Killed)."),
    reports(Died, R"(Worker proc VllmWorker-(?P<rank>\d+) died unexpectedly)",
            "Worker proc VllmWorker-2 died unexpectedly, shutting down executor."),
    says(PeerLost, R"(Parent process exited, terminating worker|EngineDeadError|Horovod has been shut down)",
         "Parent process exited, terminating worker"),
};

constexpr std::array kHorovod = {
    marks(Role::StallStart, R"(submitted to be reduced, gathered or broadcasted by subset of ranks|(?:Stalled|Missing) ranks:$)",
          "Stalled ranks:"),
    // A rank that starts its line has already been taken for a label.
    marks(Role::StallEntry, R"(^(?:(?P<rank>\d+)!?: )?\[[A-Za-z_][^\]]*\]$)", "3: [HorovodBroadcast_embed_0]"),
    reports(Awaited, R"(\S \[missing ranks: (?P<ranks>\d+(?:, \d+)*)\])", "grad_3 [missing ranks: 1, 4]"),
    says(Timeout, R"(\S \[ready ranks: \d+)", "grad_3 [ready ranks: 5, 1, 4]"),
};

constexpr std::array kAnyProgram = {
    says(Other, R"(NCCL WARN )", "proxy.cc:1458 NCCL WARN [Service thread] Accept failed"),
    marks(Role::LooksLikeError, R"(^\[?[EF](?:\d{3,4})? |ERROR|CRITICAL|FATAL|[Ee]rror:)", "[E314 09:25:00.0 x.cpp:1] lost"),
    marks(Role::LooksLikeWarning, R"(^\[?W(?:\d{3,4})? |WARN|[Ww]arning)", "train.py:9: UserWarning: slow"),
    marks(Role::MayBeTimed, R"((?i)step|iter|batch|\bit|update|took|take|time|elapsed|duration|\bin\b|spent|cost)", "took 3 s"),
};

}  // namespace

bool isIdleChatter(std::string_view body) {
    return body.starts_with(kChatter) && !containsAny(body.substr(0, 64), {"comm 0x", "Using"});
}

std::span<const Wording> allWordings() {
    static const std::vector<Wording> kAll = [] {
        std::vector<Wording> all;
        for (const std::span<const Wording> table : std::initializer_list<std::span<const Wording>>{
                 kWatchdog, kTorchDistributed, kGpu, kNccl, kPython, kPySpy, kTorchrun, kSlurm,
                 kOtherLaunchers, kHorovod, kAnyProgram})
            all.insert(all.end(), table.begin(), table.end());
        return all;
    }();
    return kAll;
}

}  // namespace ranklane::logs
// clang-format on
