//! The WebAssembly of the npm package. It imports nothing, and has one call: the script writes a message into the buffer
//! that [`reserve`] gives, and reads the answer that [`call`] points at.

mod message;
mod requests;

use std::cell::RefCell;

use message::Message;

thread_local! {
    /// The request, and then the answer.
    static BUFFER: RefCell<Vec<u8>> = RefCell::default();
    static WORLD: RefCell<requests::World> = RefCell::default();
}

#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        *buffer = vec![0; length];
        buffer.as_mut_ptr()
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn call() -> *const u8 {
    BUFFER.with_borrow_mut(|buffer| {
        let answer = WORLD.with_borrow_mut(|world| world.answer(Message::read(buffer)));
        *buffer = answer.into_bytes();
        buffer.as_ptr()
    })
}
