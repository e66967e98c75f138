use super::*;
use crate::table;

const CUSTOM: u32 = table::encode(11);

#[test]
fn branches_compare_with_and_without_sign() {
    let taken = |a: i64, b: i64| {
        [Beq, Bne, Blt, Bge, Bltu, Bgeu].map(|opcode| {
            let words = [encode(opcode, 0, [A1, A2], 8), encode(Addi, A0, [0, 0], 0)];
            result_of(&words, &[1, a as u64, b as u64])
        })
    };
    assert_eq!([taken(3, 3), taken(-1, 1), taken(1, -1)], [[1, 0, 0, 1, 0, 1], [0, 1, 1, 0, 0, 1], [0, 1, 0, 1, 1, 0]]);
}

#[test]
fn a_loop_counts_cycles_and_stops_only_at_taken_branches() {
    let words = [encode(Addi, A0, [A0, 0], -1), encode(Bne, 0, [A0, 0], -4), RETURN];
    let mut machine = Machine::new(&words, &[10]);
    machine.code = Code::new(&words, &[3, 1, 0], 2);
    for (until, cycle, retired) in [(0, 6, 2), (13, 18, 6), (24, 24, 8)] {
        assert_eq!(machine.hart.run(&machine.code, &mut machine.bus, until), Stop::Limit);
        assert_eq!((machine.hart.cycle, machine.hart.retired, machine.hart.site().pc), (cycle, retired, ENTRY));
    }
    assert_eq!(machine.run(), Stop::Returned);
    assert_eq!((machine.hart.cycle, machine.hart.retired), (60, 21));
}

#[test]
fn a_loop_of_free_instructions_still_takes_time() {
    let code = Code::new(&[encode(Jal, 0, [0, 0], 0)], &[0], 0);
    let mut hart = Hart::new(&[], ENTRY, &Call::default());
    assert_eq!(hart.run(&code, &mut RecordingBus::default(), 50), Stop::Limit);
    assert_eq!(hart.retired, 50);
}

#[test]
fn counters_can_be_read() {
    let read = |csr| result_of(&[encode(Jal, 0, [0, 0], 4), encode(Csrrs, A0, [0, 0], csr)], &[]);
    assert_eq!([0xc00, 0xc02].map(read), [3, 1]);
}

#[test]
fn custom_instructions_go_to_the_caller() {
    let mut machine = Machine::new(&[CUSTOM, CUSTOM, RETURN], &[5]);
    for (done, result, a0) in [(0, None, 5), (1, Some(9), 9)] {
        assert_eq!((machine.run(), machine.hart.cycle), (Stop::Custom(11), done));
        machine.hart.finish_custom(&machine.code, result);
        assert_eq!((machine.hart.registers()[A0 as usize], machine.hart.retired), (a0, done + 1));
    }
    assert_eq!(machine.run(), Stop::Returned);
}

#[test]
fn traps_and_unknown_words_are_illegal() {
    const UNIMP: u32 = 0xc000_1073;
    for word in [0, UNIMP, encode(Ebreak, 0, [0, 0], 0), encode(Ecall, 0, [0, 0], 0), encode(Csrrs, A0, [0, 0], 0x300)]
    {
        assert_eq!(Machine::new(&[word], &[]).run(), Stop::Illegal(Some(word)));
    }
}

#[test]
fn leaving_the_code_stops_at_the_jump() {
    let indirect = encode(Jalr, RA, [A0, 0], 0);
    let wild = [0, CODE_BASE + 2, CODE_BASE + 8, 1 << 34 | CODE_BASE].map(|target| (indirect, target));
    for (jump, target) in wild.into_iter().chain([(encode(Beq, 0, [0, 0], -12), 0)]) {
        let mut machine = Machine::new(&[encode(Addi, 0, [0, 0], 0), jump], &[target]);
        assert_eq!((machine.run(), machine.hart.site()), (Stop::Illegal(None), Site { pc: ENTRY + 4, stack: 0 }));
    }
    assert_eq!(Machine::new(&[], &[]).run(), Stop::Illegal(None));
}

#[test]
fn sites_tell_chains_of_calls_apart() {
    let call = |offset| encode(Jal, RA, [0, 0], offset);
    let main = [call(12), call(8), CUSTOM];
    let outer = [encode(Addi, A1, [RA, 0], 0), call(12), encode(Addi, RA, [A1, 0], 0), RETURN];
    let mut machine = Machine::new(&[&main[..], &outer, &[CUSTOM, RETURN]].concat(), &[]);
    let stacks = [(); 3].map(|()| {
        assert_eq!(machine.run(), Stop::Custom(11));
        machine.hart.finish_custom(&machine.code, None);
        machine.hart.site().stack
    });
    let chains = stacks.map(|stack| machine.hart.call_sites(stack));
    assert_eq!(chains, [vec![ENTRY + 16, ENTRY], vec![ENTRY + 16, ENTRY + 4], vec![]]);
}

#[test]
fn runaway_recursion_overflows_with_a_short_chain() {
    let mut machine = Machine::new(&[encode(Jal, RA, [0, 0], 0)], &[]);
    assert_eq!(machine.run(), Stop::StackOverflow);
    assert_eq!(machine.hart.call_sites(machine.hart.site().stack), [ENTRY]);
}
