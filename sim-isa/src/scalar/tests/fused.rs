//! Fused handlers against single steps.

use super::*;

#[test]
fn a_run_does_what_its_steps_do_for_every_pair() {
    let word = |opcode: Opcode, destination| match opcode {
        Lw | Ld => encode(opcode, destination, [SP, 0], -8),
        Sw | Sd => encode(opcode, 0, [SP, A0], -8),
        Beq | Bne | Bltu | Bgeu => encode(opcode, 0, [A0, A1], 8),
        Lui => encode(opcode, destination, [0, 0], 0x5000),
        _ => encode(opcode, destination, [A0, A1], 3),
    };
    let opcodes = [
        Lui, Add, Addi, Addw, Addiw, AddUw, Sub, Sh1add, Sh2add, And, Andi, Or, Xor, Slli, Slliw, Srli, Srliw, Mul, Lw,
        Ld, Sw, Sd, Beq, Bne, Bltu, Bgeu,
    ];
    for (first, second) in opcodes.into_iter().flat_map(|first| opcodes.map(|second| (first, second))) {
        // A chain of handlers ends after 64 words, so the pair is also put across that border.
        for lead in [0, 63, 64] {
            let pair = [word(first, A0), word(second, A1), word(Addi, A2), RETURN, RETURN];
            let words = [&vec![word(Addi, A2); lead], &pair[..]].concat();
            let [mut run, mut stepped] = [(); 2].map(|()| Machine::new(&words, &[0x9876_5432_f0e1_d2c3, 0x1234_5677]));
            let stop = std::iter::repeat_with(|| stepped.hart.step(&stepped.code, &mut stepped.bus, u64::MAX))
                .flatten()
                .next();
            assert_eq!((run.run(), stop), (Stop::Returned, Some(Stop::Returned)));
            let state = |Machine { hart, .. }: Machine| (*hart.registers(), hart.cycle, hart.retired);
            assert_eq!(state(run), state(stepped), "{first:?} {second:?} {lead}");
        }
    }
}
