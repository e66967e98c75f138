//! Evens out the ways in which editors save a file.

/// `text` with no byte order mark, with `\n` line ends, and in an encoding whose ASCII bytes all mean themselves.
pub fn normalise(text: Vec<u8>) -> Vec<u8> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>()).into_bytes()
    };
    let mut text = match text.as_slice() {
        [0xef, 0xbb, 0xbf, rest @ ..] => rest.to_vec(),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => text,
    };
    if text.contains(&b'\r') {
        let next = text.iter().skip(1).map(Some).chain([None]);
        let kept = text.iter().zip(next).filter(|&pair| pair != (&b'\r', Some(&b'\n')));
        text = kept.map(|(&byte, _)| if byte == b'\r' { b'\n' } else { byte }).collect();
    }
    text.split_mut(|&byte| byte == b'\n').filter(|line| str::from_utf8(line).is_err()).for_each(defuse_gbk);
    text
}

/// The second byte of a GBK character can be a backslash, which would swallow the next line or a closing quote.
pub fn defuse_gbk(mut line: &mut [u8]) {
    while let [first, second, ..] = line {
        let is_pair = *first >= 0x81;
        if is_pair && *second == b'\\' {
            (*first, *second) = (b'?', b'?');
        }
        line = &mut line[if is_pair { 2 } else { 1 }..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_and_line_ends_are_evened_out() {
        for saved in [&b"\xef\xbb\xbfa\r\nb\r\n"[..], b"a\rb\r", b"\xff\xfea\0\n\0b\0\n\0", b"\xfe\xff\0a\0\n\0b\0\n"] {
            assert_eq!(normalise(saved.to_vec()), b"a\nb\n");
        }
    }

    #[test]
    fn only_a_backslash_inside_a_gbk_character_goes() {
        assert_eq!(normalise(b"// \xd5\x5c\nint x;".to_vec()), b"// ??\nint x;");
        for kept in [&b"/* \xba\xcb*/\\\n"[..], "\"核\\n\"".as_bytes()] {
            assert_eq!(normalise(kept.to_vec()), kept);
        }
    }
}
