// Waits on GM that order less than they seem to, for four blocks. `repaired` switches the repair on.
#include "hazard_parts.h"

// Word 0 of `out` takes the result. Flags and data have a line for each block.
constexpr uint32_t LINE = 16, FLAGS = 16, DATA = 1024;

class Block {
public:
    __aicore__ inline explicit Block(GM_ADDR out) : out_(View(out)), words_((__gm__ int32_t*)out)
    {
        tile_ = Scratch(pipe_, 8);
        seen = Scratch(pipe_, 768);
    }

    // Eight words of `value` are in GM when this returns.
    __aicore__ inline void Put(uint32_t word, int32_t value)
    {
        Duplicate(tile_, value, 8);
        Order<HardEvent::V_MTE3>();
        DataCopy(out_[word], tile_, 8);
        PipeBarrier<PIPE_ALL>();
    }

    __aicore__ inline void Add(uint32_t word, int32_t value)
    {
        SetAtomicAdd<int32_t>();
        Put(word, value);
        SetAtomicNone();
    }

    // The first of the `count` words that it copies to `seen`.
    __aicore__ inline int32_t Fetch(uint32_t word, uint32_t count = 8)
    {
        DataCopy(seen, out_[word], count);
        return seen.GetValue(0);
    }

    __aicore__ inline int32_t Reload(uint32_t word)
    {
        Flush(out_[word]);
        return out_.GetValue(word);
    }

    __aicore__ inline int32_t Peek(uint32_t word) { return ReadGmByPassDCache<int32_t>(words_ + word); }

    __aicore__ inline void Poke(uint32_t word, int32_t value)
    {
        WriteGmByPassDCache<int32_t>(words_ + word, value);
        DataSyncBarrier<MemDsbT::DDR>();
    }

    __aicore__ inline void Produce()
    {
        Put(DATA + LINE * me, 1);
        Poke(FLAGS + LINE * me, 1);
    }

    __aicore__ inline void SumData()
    {
        Poke(0, Fetch(DATA + LINE) + Fetch(DATA + 2 * LINE) + Fetch(DATA + 3 * LINE));
    }

    const int32_t me = GetBlockIdx();
    LocalTensor<int32_t> seen;

private:
    TPipe pipe_;
    GlobalTensor<int32_t> out_;
    __gm__ int32_t* words_;
    LocalTensor<int32_t> tile_;
};

// Only one part is read, so the block that is left out has to be the right one.
KERNEL count_one_short(GM_ADDR out, bool repaired)
{
    Block block(out);
    if (block.me > 0) {
        block.Put(DATA + LINE * block.me, 3);
        block.Add(FLAGS, 1);
        return;
    }
    while (block.Fetch(FLAGS) < (repaired ? 3 : 2)) {
    }
    block.Poke(0, block.Fetch(DATA + 2 * LINE));
}

KERNEL count_not_reset(GM_ADDR out, bool repaired)
{
    Block block(out);
    int32_t sum = 0;
    for (int32_t round = 1; round <= 3; ++round) {
        block.Put(DATA + LINE * (4 * round + block.me), 1);
        block.Add(FLAGS, 1);
        while (block.Reload(FLAGS) < (repaired ? 4 * round : 4)) {
        }
        sum += block.Fetch(DATA + LINE * (4 * round + (block.me + 1) % 4));
    }
    block.Poke(0, sum);
}

// The writer never waits, so the reader can find the flag rounds ahead.
KERNEL one_round_behind(GM_ADDR out, bool repaired)
{
    Block block(out);
    int32_t sum = 0;
    for (int32_t round = 1; round <= 3; ++round) {
        if (block.me == 1) {
            block.Put(DATA + LINE * round, 1);
            block.Poke(FLAGS, round);
        } else if (block.me == 0) {
            while (block.Peek(FLAGS) < (repaired ? round : round - 1)) {
            }
            sum += block.Fetch(DATA + LINE * round);
        }
    }
    if (block.me == 0) {
        block.Poke(0, sum);
    }
}

// The copy has 3 KiB.
KERNEL wrong_flag_of_many(GM_ADDR out, bool repaired)
{
    Block block(out);
    if (block.me > 0) {
        return block.Produce();
    }
    do {
        block.Fetch(FLAGS, 768);
    } while (block.seen.GetValue(LINE * (repaired ? 2 : 1)) == 0);
    block.Poke(0, 3 * block.Fetch(DATA + 2 * LINE));
}

KERNEL sum_of_flags(GM_ADDR out, bool repaired)
{
    Block block(out);
    if (block.me > 0) {
        return block.Produce();
    }
    for (int32_t raised = 0; raised < (repaired ? 3 : 2);) {
        raised = 0;
        for (int64_t other = 1; other < GetBlockNum(); ++other) {
            raised += block.Peek(FLAGS + LINE * other);
        }
    }
    block.SumData();
}

// A flag that has been seen is not tested again.
KERNEL flags_ticked_off(GM_ADDR out, bool repaired)
{
    Block block(out);
    if (block.me > 0) {
        return block.Produce();
    }
    for (int32_t next = repaired ? 1 : 2; next < 4;) {
        block.Fetch(FLAGS, 4 * LINE);
        next += block.seen.GetValue(LINE * next);
    }
    block.SumData();
}

// Each part is used as soon as it is there.
KERNEL first_come_first_served(GM_ADDR out, bool repaired)
{
    Block block(out);
    if (block.me > 0) {
        return block.Produce();
    }
    int32_t sum = 0;
    for (uint32_t done = 1, other = 0; done != 15; other = (other + 1) % 4) {
        if ((done >> other & 1) == 0 && block.Peek(FLAGS + LINE * other) != 0) {
            sum += block.Fetch(DATA + LINE * (repaired ? other : other % 3 + 1));
            done |= 1 << other;
        }
    }
    block.Poke(0, sum);
}

// Any block's signal will do for what all of them know.
KERNEL any_signal(GM_ADDR out, bool repaired)
{
    Block block(out);
    if (block.me == 0) {
        while (block.Peek(FLAGS) == 0) {
        }
        return block.Poke(0, block.Fetch(DATA));
    } else if (block.me == 1) {
        block.Put(DATA, 3);
        block.Poke(FLAGS + LINE, 1);
    }
    while (repaired && block.Peek(FLAGS + LINE) == 0) {
    }
    block.Poke(FLAGS, 1);
}

KERNEL value_passes_by(GM_ADDR out, bool repaired)
{
    Block block(out);
    if (block.me == 1) {
        block.Poke(FLAGS, 1);
        for (int32_t i = 0; i < 8; ++i) {
            block.Put(DATA, i);
        }
        block.Poke(FLAGS, 2);
    } else if (block.me == 0) {
        for (int32_t flag = 0; repaired ? flag < 1 : flag != 1;) {
            flag = block.Peek(FLAGS);
        }
        block.Poke(0, 3);
    }
}

KERNEL gives_up_at_once(GM_ADDR out, bool repaired)
{
    Block block(out);
    if (block.me > 0) {
        return block.Produce();
    }
    const int64_t deadline = GetSystemCycle() + (repaired ? 100000000 : 20);
    for (int32_t tries = 1; block.Fetch(FLAGS + LINE) == 0 && GetSystemCycle() < deadline; ++tries) {
        block.Poke(FLAGS, tries);
    }
    block.Poke(0, 3 * block.Fetch(DATA + LINE));
}

// The loop ends whatever it reads, though that decides what else it reads.
KERNEL long_loop(GM_ADDR out, bool repaired)
{
    Block block(out);
    if (block.me > 0) {
        return block.Produce();
    }
    while (repaired && block.Peek(FLAGS + LINE) == 0) {
    }
    int32_t sum = 0;
    for (int32_t i = 0; i < 300; ++i) {
        sum += block.Peek(DATA + 8 * LINE + block.Fetch(DATA + LINE));
    }
    block.Poke(0, sum + 3);
}

// The wait for room in a ring never has to wait at this size.
KERNEL spare_credit(GM_ADDR out, bool repaired)
{
    Block block(out);
    for (int32_t item = 0; item < 3; ++item) {
        if (block.me == 0) {
            while (item - block.Peek(FLAGS) >= 8) {
            }
            block.Put(DATA + LINE * (repaired ? item : 0), 1);
            block.Poke(FLAGS + LINE, item + 1);
        } else if (block.me == 1) {
            while (block.Peek(FLAGS + LINE) <= item) {
            }
            block.Poke(0, item + block.Fetch(DATA + LINE * (repaired ? item : 0)));
            block.Poke(FLAGS, item + 1);
        }
    }
}

KERNEL increment_by_bypass(GM_ADDR out, bool repaired)
{
    Block block(out);
    if (block.me > 0 && repaired) {
        block.Add(0, 1);
    } else if (block.me > 0) {
        const int32_t count = block.Peek(0);
        DataSyncBarrier<MemDsbT::DDR>();
        block.Poke(0, count + 1);
    }
}

KERNEL add_against_max(GM_ADDR out, bool repaired)
{
    Block block(out);
    if (block.me == 0 && !repaired) {
        SetAtomicMax<int32_t>();
        block.Put(0, 2);
        SetAtomicNone();
    } else if (block.me > 0) {
        block.Add(0, 1);
    }
}

// The copies wait behind slow ones, so the scalar unit is at its next poll before they start.
KERNEL ahead_of_the_pipes(GM_ADDR out, bool repaired)
{
    Block block(out);
    if (block.me > 0) {
        return block.Produce();
    }
    for (int32_t i = 0; i < 8; ++i) {
        DataCopy(block.seen[64], View(out)[DATA + 4 * LINE], 704);
        PipeBarrier<PIPE_MTE2>();
    }
    for (int32_t other = 1; other < 4; ++other) {
        while (block.Peek(FLAGS + LINE * (repaired ? other : 1)) == 0) {
        }
        DataCopy(block.seen[8 * other], View(out)[DATA + LINE * other], 8);
    }
    block.Poke(0, block.seen.GetValue(8) + block.seen.GetValue(16) + block.seen.GetValue(24));
}

KERNEL progress_ahead_of_the_pipes(GM_ADDR out, bool repaired)
{
    Block block(out);
    for (int32_t round = 1; block.me == 1 && round <= 3; ++round) {
        block.Put(DATA + LINE * round, 1);
        block.Poke(FLAGS, round);
    }
    if (block.me > 0) {
        return;
    }
    for (int32_t i = 0; i < 8; ++i) {
        DataCopy(block.seen[64], View(out)[DATA + 4 * LINE], 704);
        PipeBarrier<PIPE_MTE2>();
    }
    for (int32_t round = 1; round <= 3; ++round) {
        while (block.Peek(FLAGS) < (repaired ? round : round - 1)) {
        }
        DataCopy(block.seen[8 * round], View(out)[DATA + LINE * round], 8);
    }
    block.Poke(0, block.seen.GetValue(8) + block.seen.GetValue(16) + block.seen.GetValue(24));
}

// The reader polls only when it has used up the count that it saw last.
KERNEL count_kept(GM_ADDR out, bool repaired)
{
    Block block(out);
    int32_t sum = 0;
    for (int32_t item = 0, ready = 0; item < 12; ++item) {
        if (block.me == 1) {
            block.Put(DATA + LINE * item, 1);
            block.Poke(FLAGS, item + 1);
        } else if (block.me == 0) {
            while (ready < (repaired ? item + 1 : item)) {
                ready = block.Peek(FLAGS);
            }
            sum += block.Fetch(DATA + LINE * item);
        }
    }
    if (block.me == 0) {
        block.Poke(0, sum / 4);
    }
}

// One flag goes up and down, and each wait has a budget.
KERNEL flag_handed_back(GM_ADDR out, bool repaired)
{
    Block block(out);
    for (int32_t round = 0; block.me < 2 && round < 300; ++round) {
        for (int32_t tries = 0; tries < 100000 && block.Peek(FLAGS) == block.me; ++tries) {
        }
        if (block.me == 1) {
            block.Put(DATA, 3);
            block.Poke(FLAGS, 1);
        } else if (repaired) {
            block.Poke(0, block.Fetch(DATA));
            block.Poke(FLAGS, 0);
        } else {
            block.Poke(FLAGS, 0);
            block.Poke(0, block.Fetch(DATA));
        }
    }
}

KERNEL budgets_in_a_row(GM_ADDR out, bool repaired)
{
    Block block(out);
    if (block.me > 0) {
        return block.Produce();
    }
    for (int64_t other = repaired ? 1 : 2; other < GetBlockNum(); ++other) {
        for (int32_t tries = 0; tries < 1000 && block.Fetch(FLAGS + LINE * other) == 0; ++tries) {
        }
    }
    block.SumData();
}
