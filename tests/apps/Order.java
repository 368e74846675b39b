import java.awt.*;
import java.awt.event.*;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;
import javax.swing.*;

/** The order form in Swing, which prints what happens to it. */
public class Order {
    static final PrintStream OUT = new PrintStream(System.out, true, StandardCharsets.UTF_8);

    static void say(String text) {
        OUT.println(text + ";");
    }

    static JButton button(String label, Runnable then) {
        var button = new JButton(label);
        button.addActionListener(event -> { say("pressed " + label); then.run(); });
        return button;
    }

    static JTextField entry(String name, JTextField field) {
        field.addCaretListener(event -> say(name + "='" + field.getText() + "'"));
        return field;
    }

    static JToggleButton toggle(String name, JToggleButton button) {
        button.addItemListener(event -> say(name + (button.isSelected() ? "=True" : "=False")));
        return button;
    }

    static JPanel row(Component... children) {
        var row = new JPanel(new FlowLayout(FlowLayout.LEFT));
        for (var child : children) row.add(child);
        return row;
    }

    static JPanel labelled(String text, Component field) {
        var label = new JLabel(text);
        label.setLabelFor(field);
        return row(label, field);
    }

    static JMenuBar menus() {
        var bar = new JMenuBar();
        var file = bar.add(new JMenu("File"));
        file.add("Open").addActionListener(event -> say("chose Open"));
        var export = new JMenu("Export");
        for (var label : new String[] {"As PDF", "As Text"}) {
            export.add(label).addActionListener(event -> say("chose " + label));
        }
        file.add(export);
        var chord = file.add("Chord");
        chord.setAccelerator(KeyStroke.getKeyStroke("control shift K"));
        chord.addActionListener(event -> say("chord"));
        return bar;
    }

    static void ask(JFrame window) {
        var dialog = new JDialog(window, "Question", true);
        dialog.add(row(button("Close Question", dialog::dispose)));
        dialog.pack();
        dialog.setVisible(true);
    }

    static void show() {
        var window = new JFrame("Controls");
        var amount = new JSpinner(new SpinnerNumberModel(1, 1, 50, 1));
        amount.addChangeListener(event -> say("amount=" + amount.getValue()));
        var volume = new JSlider(0, 100, 0);
        volume.addChangeListener(event -> say("volume=" + volume.getValue()));
        var fruit = new JComboBox<>(new String[] {"Apple", "Apricot", "Banana", "Cherry"});
        fruit.addActionListener(event -> say("fruit=" + fruit.getSelectedItem()));
        var small = new JRadioButton("Small", true);
        var large = toggle("large", new JRadioButton("Large"));
        var sizes = new ButtonGroup();
        sizes.add(small);
        sizes.add(large);
        var status = new JLabel("Waiting");
        var send = button("Send", () -> status.setText("Sent"));
        send.setEnabled(false);
        var later = new Timer(300, event -> send.setEnabled(true));
        later.setRepeats(false);
        var swatch = new JButton("Swatch");
        swatch.setBackground(Color.MAGENTA);
        swatch.setBorderPainted(false);
        swatch.addActionListener(
                event -> say("swatch ctrl=" + Integer.signum(event.getModifiers() & ActionEvent.CTRL_MASK)));
        var tabs = new JTabbedPane();
        for (var name : new String[] {"General", "Advanced"}) {
            tabs.addTab(name, row(button("Reset " + name, () -> {})));
        }
        tabs.addChangeListener(event -> say("tab=" + tabs.getSelectedIndex()));
        var records = new JList<>(IntStream.range(0, 300).mapToObj(index -> "Record " + index).toArray());
        records.addListSelectionListener(event -> say("selected " + records.getSelectedValue()));

        var form = Box.createVerticalBox();
        form.add(labelled("Title", entry("title", new JTextField("draft", 20))));
        form.add(labelled("Secret", entry("secret", new JPasswordField(20))));
        form.add(labelled("Amount", amount));
        form.add(labelled("Volume", volume));
        form.add(labelled("Fruit", fruit));
        form.add(row(toggle("wrap", new JCheckBox("Wrap")), small, large));
        form.add(row(button("Prepare", later::start), send, button("Ask", () -> ask(window)), swatch, status));
        form.add(tabs);
        form.add(new JScrollPane(records));
        window.setJMenuBar(menus());
        window.add(form);
        window.setDefaultCloseOperation(JFrame.EXIT_ON_CLOSE);
        window.pack();
        window.setVisible(true);
    }

    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(Order::show);
    }
}
